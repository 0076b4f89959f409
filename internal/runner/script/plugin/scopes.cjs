// Reaches the variables of modules and describe blocks, which no reflection shows. Each scope hands over a function
// that evaluates code inside it. That is added to the compiled code as it enters V8, at the ends of lines, so it
// works under any compiler and moves no line.
'use strict';

const vm = require('node:vm');
const project = require('./project.cjs');
const statements = require('./statements.cjs');

/**
 * @typedef {object} Scope
 * @property {string} file
 * @property {(code: string, value?: unknown) => any} run
 * @property {Map<string, string>} names Each variable, with what it imports or else "".
 */

const wrapped = /\n\}\}\)?;?\s*$/;
const hook = '__dtplanScope';
const describeLine = /^.*\b(?:describe|suite)\b.*(?:=>|\bfunction\s*\w*\s*\([^()]*\))\s*\{[ \t]*(?=\r?$)/gm;
const declaration = /\b(?:let|var|const|class|function)\s+([\w$]+)(?:\s*=\s*[^'"\n;]*(?:require|_import__)\(\s*['"]([^'"]+))?/g;
const destructuring = /\b(?:let|var|const)\s*[{[]([\w$\s,:]+)[}\]]\s*=(?:\s*[^'"\n;]*(?:require|_import__)\(\s*['"]([^'"]+))?/g;

/** @type {Map<string, Map<string, string>>} */
const declared = new Map();
let marking = false;
let stepping = false;

/** @param {string} code */
function namesIn(code) {
  const names = new Map([...code.matchAll(declaration)].map(([, name, from]) => [name, from ?? '']));
  for (const [, list, from] of code.matchAll(destructuring)) {
    for (const name of list.match(/[\w$]+/g) ?? []) names.set(name, from ?? '');
  }
  return names;
}

/**
 * @param {string} code
 * @param {string | undefined} filename
 * @param {RegExp} ending Matches the wrapper's closing braces, if the code has one.
 */
function mark(code, filename, ending) {
  const file = project.relative(filename);
  if (!file || !filename) return code;
  project.noteCompiled(filename, code);
  if (file.endsWith('.json')) return code;
  const scoped = marking ? markScopes(code, file, ending) : code;
  return stepping ? statements.mark(scoped, filename, ending === wrapped) : scoped;
}

/** @param {string} code @param {string} file @param {RegExp} ending */
function markScopes(code, file, ending) {
  declared.set(file, namesIn(code));
  const call = `;globalThis.${hook}?.(${JSON.stringify(file)}, (__code, __value) => eval(__code));`;
  return code.replace(describeLine, (line) => line + call).replace(ending, (end) => `\n${call}${end}`);
}

function install() {
  const { compileFunction, runInThisContext, runInContext, Script, SourceTextModule } = vm;
  const named = (/** @type {any} */ options) => options?.filename ?? options?.identifier;
  /** @type {Record<string, unknown>} */
  const hooks = {
    /** @type {typeof compileFunction} */
    compileFunction: (code, parameters, options) => compileFunction(mark(code, named(options), /$/), parameters, options),
    /** @type {typeof runInThisContext} */
    runInThisContext: (code, options) => runInThisContext(mark(code, named(options), wrapped), options),
    /** @type {typeof runInContext} */
    runInContext: (code, context, options) => runInContext(mark(code, named(options), wrapped), context, options),
    Script: new Proxy(Script, { construct: (_, [code, options]) => new Script(mark(code, named(options), wrapped), options) }),
  };
  if (SourceTextModule) {
    hooks.SourceTextModule = new Proxy(SourceTextModule, {
      construct: (_, [code, options]) => new SourceTextModule(mark(code, named(options), /$/), options),
    });
  }
  Object.assign(vm, hooks);
}

/**
 * Reports each scope that the realm enters from now on, or none.
 * @param {any} realm
 * @param {((scope: Scope) => void) | undefined} report
 * @param {boolean} steps Whether statements are to be marked as well.
 */
function collect(realm, report, steps) {
  stepping = steps;
  marking = report !== undefined;
  if (!report) return;
  /** @type {(file: string, run: Scope['run']) => void} */
  const value = (file, run) => report({ file, run, names: declared.get(file) ?? new Map() });
  Object.defineProperty(realm, hook, { value, configurable: true });
}

module.exports = { install, collect };
