// Lists the writes to some state, with a breakpoint on every line of the files that could make them, and can put the
// state back as any write left it.
'use strict';

const inspector = require('node:inspector');
const { differ } = require('./memory.cjs');
const project = require('./project.cjs');

/**
 * @typedef {import('./events.cjs').Place} Place
 * @typedef {object} Write
 * @property {string} name
 * @property {Place[]} stack Empty if no line of the project was seen to make it.
 * @property {{cell: import('./memory.cjs').Cell, value: unknown[]}[]} parts The state as the write left it.
 * @property {InstanceType<typeof import('./memory.cjs').Memory>} objects What it held then that is newer than the baseline.
 */

// Each line and each stop takes about a millisecond. A count, unlike a time, gives the same answer under load.
const mostLines = 6000;
const mostStops = 5000;

class Follower {
  /** @type {Write[]} Those since each piece of state was last at its baseline. */
  writes = [];
  /** @type {Place[]} */
  #stack = [];
  #session = new inspector.Session();
  #lines = 0;
  #stops = 0;
  #words;
  #names;
  #state;

  /** @param {string[]} names @param {import('./state.cjs').State} state */
  constructor(names, state) {
    this.#words = names.flatMap((name) => name.match(/\w+/g)?.slice(-2) ?? []);
    this.#names = names;
    this.#state = state;
    const session = this.#session;
    session.connect();
    session.on('Debugger.paused', ({ params }) => {
      this.#compare();
      // Once a function returns, its caller's line is the one running.
      this.#stack = project.here().slice(params.callFrames[0].returnValue ? 1 : 0);
      if (++this.#stops === mostStops) session.post('Debugger.setSkipAllPauses', { skip: true });
      session.post('Debugger.resume');
    });
    // Enabling lists the scripts so far, among them those of earlier runs in this process.
    /** @type {Map<string, inspector.Debugger.ScriptParsedEventDataType> | undefined} */
    let latest = new Map();
    session.on('Debugger.scriptParsed', ({ params }) => {
      const file = project.relative(params.url);
      if (!file) return;
      if (!latest) this.#mark(file, params);
      else if (Number(params.scriptId) > Number(latest.get(file)?.scriptId ?? -1)) latest.set(file, params);
    });
    session.post('Debugger.enable');
    const testsFirst = [...latest].sort(([a], [b]) => Number(project.isTestCode(b)) - Number(project.isTestCode(a)));
    latest = undefined;
    for (const [file, script] of testsFirst) this.#mark(file, script);
  }

  /** @param {string} file @param {inspector.Debugger.ScriptParsedEventDataType} script */
  #mark(file, { scriptId, endLine }) {
    let source = '';
    this.#session.post('Debugger.getScriptSource', { scriptId }, (_, result) => (source = result?.scriptSource ?? ''));
    if (this.#lines + endLine > mostLines || !(project.isTestCode(file) || this.#words.some((word) => source.includes(word)))) return;
    this.#lines += endLine;
    // V8 lists only so many places at a time.
    for (let start = { scriptId, lineNumber: 0, columnNumber: 0 }, line = -1; ; ) {
      /** @type {inspector.Debugger.BreakLocation[]} */
      let places = [];
      this.#session.post('Debugger.getPossibleBreakpoints', { start }, (_, result) => (places = result?.locations ?? []));
      places = places.filter((place) => place.lineNumber > start.lineNumber || (place.columnNumber ?? 0) >= start.columnNumber);
      if (places.length === 0) return;
      for (const { lineNumber, columnNumber = 0, type } of places) {
        if (lineNumber !== line || type === 'return') {
          this.#session.post('Debugger.setBreakpoint', { location: { scriptId, lineNumber, columnNumber } }, () => {});
        }
        line = type === 'return' ? -1 : lineNumber;
        start = { scriptId, lineNumber, columnNumber: columnNumber + 1 };
      }
    }
  }

  #compare() {
    const changed = this.#state.changed(this.#names);
    for (const name of this.#names) {
      const parts = changed.filter((cell) => cell.name === name).map((cell) => ({ cell, value: cell.read?.() ?? [] }));
      const latest = this.writes.filter((write) => write.name === name).at(-1);
      if (parts.length === 0) {
        this.writes = this.writes.filter((write) => write.name !== name);
      } else if (!latest || differ(valuesOf(latest.parts), valuesOf(parts)) || latest.objects.changed().length > 0) {
        this.writes.push({ name, stack: this.#stack, parts, objects: this.#state.newObjects(valuesOf(parts)) });
      }
    }
  }

  stop() {
    this.#session.disconnect();
    if (this.#stops >= mostStops) this.#stack = [];
    this.#compare();
  }

  /**
   * Puts the state back as it was after that many writes.
   * @param {number} keep
   */
  rewind(keep) {
    for (const name of this.#names) {
      const kept = this.writes.slice(0, keep).filter((write) => write.name === name).at(-1);
      if (kept && !this.writes.slice(keep).some((write) => write.name === name)) continue;
      for (const cell of this.#state.changed([name])) cell.reset();
      for (const { cell, value } of kept?.parts ?? []) cell.write?.(value);
      for (const cell of kept?.objects.changed() ?? []) cell.reset();
    }
  }
}

/** @param {Write['parts']} parts */
function valuesOf(parts) {
  return parts.flatMap((part) => part.value);
}

module.exports = { Follower };
