// Lists the steps of a test, and pauses at chosen ones.
//
// A pause does only what a slow machine or peer could. At a statement the whole event loop stands still, so promises and
// timers keep the order that Node gives them. One chain falls behind the others only where it waits for the outside.
'use strict';

const { AsyncLocalStorage } = require('node:async_hooks');
const { setTimeout } = require('node:timers');
const { emit } = require('./events.cjs');
const project = require('./project.cjs');
const replies = require('./replies.cjs');
const statements = require('./statements.cjs');

/**
 * @typedef {import('./events.cjs').Place} Place
 * @typedef {import('./events.cjs').Hold} Hold
 */

// As runner.MostSteps and runner.MostHolds.
const mostSteps = 64;
const mostHolds = 256;
const testThread = '';
const anyThread = '*';
const framework = /[\\/](?:jest-circus|@vitest[\\/]runner)[\\/]/;
// Taken now, before any clock is faked.
const { bigint } = process.hrtime;
const now = () => Number(bigint() / 1000n) / 1000;

class Schedule {
  /** @type {(Place & {thread: string, seconds: number, syncs: boolean})[]} */
  #steps = [];
  /** @type {Map<string, number>} */
  #counts = new Map();
  /** @type {Map<string, Hold[]>} */
  #holds = new Map();
  /** @type {Set<string>} The functions that the framework has called: the test and its hooks. */
  #own = new Set();
  /** @type {AsyncLocalStorage<Place>} The last line that the project ran on the way to the present callback. */
  #origin = new AsyncLocalStorage();
  #running = false;
  #wait = 0;
  #lists;
  #unhook;

  /** @param {any} realm @param {import('./events.cjs').Request} request */
  constructor(realm, request) {
    this.#lists = Boolean(request.steps);
    for (const hold of request.holds ?? []) {
      const key = `${hold.file}:${hold.line}`;
      this.#holds.set(key, [...(this.#holds.get(key) ?? []), hold]);
    }
    const value = { step: this.#step.bind(this), wait: () => new Promise((resolve) => setTimeout(resolve, this.#wait)) };
    Object.defineProperty(realm, statements.hook, { value, configurable: true });
    this.#unhook = replies.intercept({
      now,
      retract: (thread) => this.#steps.at(-1)?.thread.startsWith(thread) && this.#steps.pop(),
      origin: () => (this.#running ? (project.here()[0] ?? this.#origin.getStore()) : undefined),
      pause: (place, thread) => {
        const hold = this.#running ? this.#arrive(place, true, () => thread) : undefined;
        return hold && !hold.waits ? hold.seconds * 1000 : 0;
      },
    });
  }

  /** @param {string} key */
  #count(key) {
    const count = (this.#counts.get(key) ?? 0) + 1;
    this.#counts.set(key, count);
    return count;
  }

  /**
   * Notes a step, and returns the hold that is for it.
   * @param {Place} place @param {boolean} syncs
   * @param {() => string | undefined} name Names the thread, or says that this is no step after all.
   */
  #arrive(place, syncs, name) {
    const key = `${place.file}:${place.line}`;
    const listed = this.#lists && this.#count(key) <= mostSteps;
    const thread = listed || this.#holds.has(key) ? name() : undefined;
    if (thread === undefined) return undefined;
    if (listed) this.#steps.push({ ...place, thread, seconds: now() / 1000, syncs });
    const arrivals = new Map([thread, anyThread].map((each) => [each, this.#count(`${key},${each}`)]));
    const hold = this.#holds.get(key)?.find((hold) => {
      const arrival = arrivals.get(hold.thread);
      return arrival && (hold.arrival ? arrival === hold.arrival : arrival <= mostHolds);
    });
    if (hold && this.#count('held') === 1) emit('held');
    return hold;
  }

  /**
   * Names the running chain after the outermost function of the project that called or awaits it.
   * @param {boolean} inline Whether the step is in a callback on its statement's line, and so is part of that unless it runs later.
   */
  #thread(inline) {
    const sites = project.frames();
    const own = sites.map((site) => ({ site, body: statements.bodyOf(site) })).filter(({ body }) => body);
    const { site, body } = own.at(-1) ?? {};
    if (!site || !body) return undefined;
    const id = `${site.getFileName()}:${body.owner}`;
    if (sites.some((each) => framework.test(each.getFileName() ?? ''))) this.#own.add(id);
    if (inline && own.length > 1) return undefined;
    return this.#own.has(id) ? testThread : body.name;
  }

  /**
   * Reports whether the function is to wait before the statement.
   * @param {string} file @param {number} line @param {boolean} syncs @param {boolean} awaits @param {boolean} inline
   */
  #step(file, line, syncs, awaits, inline) {
    this.#origin.enterWith({ file, line });
    if (!this.#running) return false;
    // A test is known by its caller, who is gone from the stack after the first wait.
    if (project.isTestCode(file) && this.#count(`seen ${file}:${line}`) === 1) this.#thread(false);
    const hold = this.#arrive({ file, line }, syncs, () => this.#thread(inline));
    if (!hold?.seconds) return false;
    this.#wait = hold.seconds * 1000;
    if (hold.waits && awaits) return true;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, this.#wait);
    return false;
  }

  begin() {
    this.#running = true;
  }

  end() {
    if (!this.#running) return;
    this.#running = false;
    this.close();
    for (const step of this.#steps.splice(0)) emit('step', step);
  }

  close() {
    this.#unhook();
    this.#origin.disable();
  }
}

module.exports = { Schedule };
