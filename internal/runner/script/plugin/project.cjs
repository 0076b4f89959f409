// Tells the project's files from its dependencies, and finds its lines on the stack.
'use strict';

const { SourceMap } = require('node:module');
const path = require('node:path');
const { fileURLToPath } = require('node:url');

/** @typedef {import('./events.cjs').Place} Place */

const root = process.env.DTPLAN_ROOT ?? process.cwd();
const { captureStackTrace } = Error;

/** @type {Map<string, string | SourceMap | null>} Compiled code by file, until its source map is needed. */
const compiled = new Map();

/**
 * Returns a file's path in the repository, or "" if it is not the project's.
 * @param {string | null | undefined} file
 */
function relative(file) {
  const full = file?.startsWith('file:') ? fileURLToPath(file) : (file ?? '');
  if (!full.startsWith(root + path.sep) || full.startsWith(__dirname) || /[\\/]node_modules[\\/]/.test(full)) return '';
  return full.slice(root.length + 1).replaceAll(path.sep, '/');
}

/** @param {string} file A path in the repository. */
function isTestCode(file) {
  return /[._-](test|spec)\.[cm]?[jt]sx?$|(^|\/)(__)?(tests?|specs?|mocks)(__)?\//.test(file);
}

/**
 * @param {string} file
 * @param {string} code
 */
function noteCompiled(file, code) {
  compiled.set(file, code);
}

/** @param {string} file */
function mapOf(file) {
  let map = compiled.get(file);
  if (typeof map === 'string') {
    const inline = /sourceMappingURL=data:[^,]*base64,([\w+/=]+)/.exec(map.slice(map.lastIndexOf('//# sourceMappingURL')));
    map = inline && new SourceMap(JSON.parse(Buffer.from(inline[1], 'base64').toString()));
    compiled.set(file, map);
  }
  return map;
}

/**
 * @param {string} file
 * @param {number} line
 * @param {number} column
 */
function sourceLine(file, line, column) {
  const entry = mapOf(file)?.findEntry(line - 1, column - 1);
  return entry && 'originalLine' in entry ? entry.originalLine + 1 : line;
}

/**
 * Is as sourceLine, but returns 0 for code that a compiler has added.
 * @param {string} file @param {number} line @param {number} column
 */
function mappedLine(file, line, column) {
  const entry = mapOf(file)?.findEntry(line - 1, column - 1);
  if (!entry) return line;
  return 'originalLine' in entry && entry.generatedLine === line - 1 ? entry.originalLine + 1 : 0;
}

/** @returns {NodeJS.CallSite[]} */
function frames() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  /** @type {{stack?: NodeJS.CallSite[]}} */
  const holder = {};
  Object.assign(Error, { stackTraceLimit: 100, prepareStackTrace: (/** @type {Error} */ _, /** @type {unknown} */ sites) => sites });
  captureStackTrace(holder);
  // While another stack is being spelled, V8 gives only text. That is the framework at work: source maps draw random values.
  const sites = Array.isArray(holder.stack) ? holder.stack : [];
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return sites.filter((site) => !site.getFileName()?.startsWith(__dirname));
}

/**
 * @param {NodeJS.CallSite} site
 * @returns {Place[]}
 */
function placeOf(site) {
  const name = site.getFileName() ?? '';
  const file = relative(name);
  return file ? [{ file, line: sourceLine(name, site.getLineNumber() ?? 1, site.getColumnNumber() ?? 1) }] : [];
}

/** Lists the project's lines that led here, innermost first. */
function here() {
  return frames().flatMap(placeOf);
}

/**
 * Returns the line that called a hook, if that is the project's own.
 * @returns {Place | undefined}
 */
function caller() {
  return frames().slice(0, 1).flatMap(placeOf)[0];
}

/**
 * Spells a stack as an event does: the line itself, and the test's call that led there.
 * @param {Place[]} [stack]
 */
function located(stack = []) {
  return { ...stack[0], call: stack.length > 1 ? stack.at(-1) : undefined };
}

module.exports = { root, relative, isTestCode, noteCompiled, mappedLine, frames, here, caller, located };
