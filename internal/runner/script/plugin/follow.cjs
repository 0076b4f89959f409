// Finds the lines that change some state, by stepping through the project's statements in V8's debugger.
'use strict';

const inspector = require('node:inspector');
const vm = require('node:vm');
const project = require('./project.cjs');

/** @typedef {import('./events.cjs').Place} Place */

// Each step takes about a millisecond. A count, unlike a time, gives the same answer on a loaded machine.
const mostSteps = 5000;

// Debugger.pause does nothing when it is called from a script that is stepped over, as this one is.
const pause = vm.runInThisContext('() => { debugger; }', { filename: 'dtplan-pause' });

class Follower {
  /** @type {Map<string, Place[]>} The stack at the write after which each piece of state has stayed changed. */
  writes = new Map();
  /** @type {Place[]} */
  #stack = [];
  #session = new inspector.Session();
  #steps = 0;
  #changed;

  /** @param {() => string[]} changed */
  constructor(changed) {
    this.#changed = changed;
    const session = this.#session;
    session.connect();
    session.on('Debugger.paused', () => {
      this.#compare();
      const stack = project.here();
      // A call that returns in the middle of its caller's line leaves the rest of that line to run.
      this.#stack = stack.length > 0 ? stack : this.#stack;
      this.#steps++;
      session.post(this.#steps < mostSteps ? 'Debugger.stepInto' : 'Debugger.resume');
    });
    session.post('Debugger.enable');
    const own = __dirname.replace(/[^\w/]/g, '.');
    session.post('Debugger.setBlackboxPatterns', { patterns: ['node_modules', '^node:', own] });
  }

  /** Stops at the project's next statement. V8 leaves off stepping when the stack has emptied. */
  resume() {
    if (this.#steps < mostSteps) pause();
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
    if (this.#steps < mostSteps) this.#compare();
  }
}

module.exports = { Follower };
