// Puts a call of a hook before each statement of a function, in the compiled code. No line moves.
'use strict';

const { createHash } = require('node:crypto');
const { existsSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const path = require('node:path');
const { compileFunction } = require('node:vm');
const project = require('./project.cjs');

/**
 * @typedef {object} Body A function of the project. Its bounds are offsets in the marked code.
 * @property {string} name
 * @property {number} start
 * @property {number} end
 * @property {number} owner Where it starts or, if a compiler made it of an async function's body, where that does.
 *
 * @typedef {{code: string, bodies: Body[]}} Marked
 *
 * @typedef {object} Within What surrounds a node.
 * @property {Body} [body]
 * @property {string} awaits The word with which that function can wait, if any.
 * @property {number} line The last line that has a step.
 * @property {string} type The name of the class.
 */

const hook = '__dtplanSteps';
const hookCall = new RegExp(`\\(globalThis\\.${hook}\\?\\.step\\("[^"]*",[^)]*\\),(.*)\\)$`);
const signals = /\b(?:await|yield)\b|\b(?:set(?:Timeout|Interval|Immediate)|resolve|reject|then|emit|send|write|end|close|abort)\)?\(/;
const { parse, stringify } = JSON;
const cache = process.env.DTPLAN_CACHE ?? '';

/** @type {any} */
let acorn;
/** @type {Map<string, Body[]>} */
const bodies = new Map();

/** Node carries a parser for its own prompt, which knows the syntax that it runs. */
function parserSource() {
  return /** @type {any} */ (process).binding('natives')['internal/deps/acorn/acorn/dist/acorn'];
}

function available() {
  try {
    return typeof parserSource() === 'string';
  } catch {
    return false;
  }
}

/** @param {string} code */
function treeOf(code) {
  if (!acorn) compileFunction(parserSource(), ['exports', 'module'])((acorn = {}), {});
  for (const sourceType of ['script', 'module']) {
    try {
      return acorn.parse(code, { sourceType, ecmaVersion: 'latest', locations: true, preserveParens: true, allowReturnOutsideFunction: true });
    } catch {
      // If it is neither, V8 will say what is wrong with it.
    }
  }
  return { type: 'Program', body: [] };
}

/** @param {any} node @param {any} parent @param {Within} within */
function nameOf(node, parent, within) {
  const label = node.id ?? parent.key ?? parent.id ?? parent.left?.property ?? parent.left;
  if (!label?.name) return !within.body || within.body.name.endsWith('callback') ? (within.body?.name ?? 'callback') : `${within.body.name}.callback`;
  return parent.type === 'MethodDefinition' && within.type ? `${within.type}.${label.name}` : label.name;
}

/** @param {string} code @param {string} filename @param {boolean} wrapped @returns {Marked} */
function rewrite(code, filename, wrapped) {
  /** @type {{at: number, text: string}[]} */
  const additions = [];
  /** @type {Body[]} */
  const found = [];
  const lines = code.split('\n');
  const lineAt = (/** @type {any} */ { line, column }) => project.mappedLine(filename, line, column + 1);
  const call = (/** @type {number} */ line, /** @type {boolean[]} */ ...flags) =>
    `globalThis.${hook}?.step(${stringify(project.relative(filename))},${line},${flags.join()})`;

  /** What follows an addition is moved to the right, which must not give it another line in a stack. @param {any} at */
  function hasRoom(at) {
    const text = lines[at.line - 1];
    return text.slice(at.column).trim() === '' || lineAt(at) === lineAt({ line: at.line, column: text.length });
  }

  /** @param {any[]} statements @param {number} at @param {any} place Where `at` is. @param {Within} within */
  function block(statements, at, place, within) {
    let previous = 0;
    for (const node of statements) {
      const line = lineAt(node.loc.start);
      if (within.body && line && line !== previous && !node.directive && !/^(Function|Empty)/.test(node.type) && hasRoom(place)) {
        const syncs = signals.test(code.slice(node.start, Math.min(node.end, node.start + 200)).split('\n')[0]);
        const wait = within.awaits && `&&(${within.awaits} globalThis.${hook}.wait())`;
        additions.push({ at, text: `;${call(line, syncs, wait !== '', line === within.line)}${wait};` });
        previous = line;
      }
      visit(node, node, { ...within, line });
      [at, place] = [node.end, node.loc.end];
    }
  }

  /** @param {any} node @param {any} parent @param {Within} within @returns {void} */
  function enter(node, parent, within) {
    if (wrapped) {
      wrapped = false;
      return visit(node.body, node, within);
    }
    // A compiler's own helpers come from no line.
    const line = lineAt(node.body.loc.start) || lineAt(node.body.body?.[0]?.loc.start ?? node.loc.start);
    if (!line) return;
    const lowered = node.generator && parent.callee && /awaiter|async/i.test(code.slice(parent.callee.start, parent.callee.end));
    const outer = lowered && within.body && within.line === lineAt(parent.loc.start) ? within.body : undefined;
    const body = { name: outer?.name ?? nameOf(node, parent, within), start: node.start, end: node.end, owner: outer?.owner ?? node.start };
    found.push(body);
    const inner = { ...within, body, awaits: node.async ? 'await' : lowered ? 'yield' : '' };
    if (!node.expression || !hasRoom(node.body.loc.start)) return visit(node.body, node, inner);
    additions.push({ at: node.body.start, text: `(${call(line, signals.test(lines[node.body.loc.start.line - 1]), false, line === within.line)},` });
    visit(node.body, node, { ...inner, line });
    additions.push({ at: node.body.end, text: ')' });
  }

  /** @param {any} node @param {any} parent @param {Within} within @returns {void} */
  function visit(node, parent, within) {
    if (/Function/.test(node.type)) return enter(node, parent, within);
    if (node.type === 'BlockStatement') return block(node.body, node.start + 1, { ...node.loc.start, column: node.loc.start.column + 1 }, within);
    if (node.type === 'SwitchCase') return block(node.consequent, node.consequent[0]?.start, node.consequent[0]?.loc.start, within);
    if (/^Class[DE]/.test(node.type)) within = { ...within, awaits: '', type: (node.id ?? parent.id)?.name ?? '' };
    for (const part of Object.values(node).flat()) {
      if (typeof part?.type === 'string') visit(part, node, within);
    }
  }

  const tree = treeOf(code);
  visit(tree, tree, { awaits: '', line: 0, type: '' });
  additions.sort((a, b) => a.at - b.at);
  const moved = (/** @type {number} */ offset) => additions.reduce((sum, { at, text }) => (at < offset ? sum + text.length : sum), offset);
  const parts = additions.map(({ at, text }, i) => code.slice(additions[i - 1]?.at ?? 0, at) + text);
  return {
    code: parts.join('') + code.slice(additions.at(-1)?.at ?? 0),
    bodies: found.map((body) => ({ ...body, start: moved(body.start), end: moved(body.end) })),
  };
}

/**
 * The result is kept on disk, since vitest has new workers for each run.
 * @param {string} code @param {string} filename
 * @param {boolean} wrapped Whether the outermost function is the loader's.
 */
function mark(code, filename, wrapped) {
  const kept = path.join(cache, `marked-${createHash('sha256').update(`${filename}\0${code}`).digest('hex')}`);
  if (!existsSync(kept)) {
    writeFileSync(`${kept}.${process.pid}`, stringify(rewrite(code, filename, wrapped)));
    renameSync(`${kept}.${process.pid}`, kept);
  }
  /** @type {Marked} */
  const marked = parse(readFileSync(kept, 'utf8'));
  bodies.set(filename, marked.bodies);
  return marked.code;
}

/** Returns the function of the project that a frame is in. @param {NodeJS.CallSite} site */
function bodyOf(site) {
  const at = site.getPosition();
  return bodies.get(site.getFileName() ?? '')?.filter((body) => body.start <= at && at < body.end).at(-1);
}

/** Returns the text that an arrow function without braces had before it was marked. @param {string} text */
function unmarked(text) {
  return text.replace(hookCall, '$1');
}

module.exports = { hook, available, mark, bodyOf, unmarked };
