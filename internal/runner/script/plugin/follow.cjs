// Finds the lines that change some state, with a breakpoint on every line of the files that could.
'use strict';

const inspector = require('node:inspector');
const project = require('./project.cjs');

/** @typedef {import('./events.cjs').Place} Place */

// Each line and each stop takes about a millisecond. A count, unlike a time, gives the same answer under load.
const mostLines = 6000;
const mostStops = 5000;

class Follower {
  /** @type {Map<string, Place[]>} The stack at the write after which each piece of state has stayed changed. */
  writes = new Map();
  /** @type {Place[]} */
  #stack = [];
  #session = new inspector.Session();
  #lines = 0;
  #stops = 0;
  #words;
  #changed;

  /** @param {string[]} names @param {() => string[]} changed */
  constructor(names, changed) {
    this.#words = names.flatMap((name) => name.match(/\w+/g)?.slice(-2) ?? []);
    this.#changed = changed;
    const session = this.#session;
    session.connect();
    session.on('Debugger.paused', () => {
      this.#compare();
      this.#stack = project.here();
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
    for (let lineNumber = 0; lineNumber <= endLine; lineNumber++) {
      this.#session.post('Debugger.setBreakpoint', { location: { scriptId, lineNumber } }, () => {});
    }
  }

  #compare() {
    const changed = this.#changed();
    for (const name of this.writes.keys()) {
      if (!changed.includes(name)) this.writes.delete(name);
    }
    for (const name of changed) {
      if (!this.writes.has(name)) this.writes.set(name, this.#stack);
    }
  }

  stop() {
    this.#session.disconnect();
    if (this.#stops < mostStops) this.#compare();
  }
}

module.exports = { Follower };
