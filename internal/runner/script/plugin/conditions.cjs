// Pins chance and the clock, and delays timers, in the realm that the tests run in.
'use strict';

const { emit } = require('./events.cjs');
const project = require('./project.cjs');
const { unmarked } = require('./statements.cjs');

/**
 * @typedef {import('./events.cjs').Request} Request
 * @typedef {import('./events.cjs').Place} Place
 */

const { random } = Math;

/**
 * Returns a SplitMix32 generator.
 * @param {number} seed
 */
function generator(seed) {
  let state = Math.imul(seed + 1, 0x85ebca6b);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
}

/**
 * A worker thread cannot change its zone, so there no line is singled out.
 * @param {string | undefined} zone @param {() => unknown} call
 */
function inZone(zone, call) {
  if (!zone) return call();
  const { TZ } = process.env;
  process.env.TZ = zone;
  try {
    return call();
  } finally {
    if (TZ === undefined) delete process.env.TZ;
    else process.env.TZ = TZ;
  }
}

class Conditions {
  /** @type {Set<string>} */
  #seen = new Set();
  #draw = generator(0);
  #offset = 0;
  #realNow = Date.now;
  #request;

  /** @param {any} realm @param {Request} request */
  constructor(realm, request) {
    this.#request = request;
    this.restart();
    if (request.random !== undefined) {
      realm.Math.random = () => {
        // What the framework draws must not shift the tests' values.
        const stack = project.here();
        this.reach('random', stack, { fixed: true });
        return stack.length > 0 ? this.#draw() : random();
      };
    }
    if (request.clock || this.#probes('clock')) this.#moveClock(realm);
    if (this.#probes('zone') || request.exempt?.zone) this.#noteZone(realm);
    if (request.delay || request.stretch || this.#probes('work') || this.#probes('sleep')) this.#hookTimers(realm);
  }

  /** Sets the generator and the clock as the request has them. */
  restart() {
    this.#draw = generator(this.#request.random ?? 0);
    this.#offset = this.#request.clock ? Math.round(this.#request.clock * 1000) - this.#realNow() : 0;
  }

  /** @param {string} kind */
  #probes(kind) {
    return this.#request.probe?.includes(kind) ?? false;
  }

  /**
   * Reports a site once.
   * @param {string} kind @param {Place[]} stack @param {object} [fields]
   */
  reach(kind, stack, fields) {
    const key = `${kind} ${stack[0]?.file}:${stack[0]?.line}`;
    if (stack.length === 0 || !this.#probes(kind) || this.#seen.has(key)) return;
    this.#seen.add(key);
    emit('site', { kind, ...project.located(stack), ...fields });
  }

  /** Returns the clock or zone of the calling line, if that is to see another than the rest. */
  #exemption() {
    const { exempt } = this.#request;
    const line = exempt && project.caller();
    return line && exempt.sites.some((site) => site.file === line.file && site.line === line.line) ? exempt : undefined;
  }

  /** @param {any} realm */
  #moveClock(realm) {
    const now = () => {
      if (this.#probes('clock') && project.caller()) this.reach('clock', project.here(), { fixed: true });
      const exempt = this.#exemption()?.clock;
      return this.#realNow() + this.#offset + (exempt ? Math.round((exempt - (this.#request.clock ?? 0)) * 1000) : 0);
    };
    realm.Date.now = now;
    realm.Date = new Proxy(realm.Date, {
      construct: (date, args, target) => Reflect.construct(date, args.length > 0 ? args : [now()], target),
      apply: (date) => new date(now()).toString(),
    });
    realm.Date.prototype.constructor = realm.Date;
  }

  /** @param {any} realm */
  #noteZone(realm) {
    const dates = realm.Date.prototype;
    const local = /^(?:[gs]et(?:FullYear|Month|Date|Day|Hours|Minutes|TimezoneOffset)|to(?:Locale)?(?:Date|Time)?String)$/;
    for (const name of Object.getOwnPropertyNames(dates).filter((name) => local.test(name))) {
      dates[name] = new Proxy(dates[name], {
        apply: (method, date, args) => {
          // Libraries format dates for reasons of their own, and the line that called one would take the blame.
          if (project.caller()) this.reach('zone', project.here(), { fixed: true });
          return inZone(this.#exemption()?.zone, () => Reflect.apply(method, date, args));
        },
      });
    }
  }

  /** @param {any} realm */
  #hookTimers(realm) {
    const { setTimeout } = realm;
    realm.setTimeout = new Proxy(setTimeout, {
      apply: (set, self, [callback, wait = 0, ...rest]) => Reflect.apply(set, self, [callback, wait + this.#extra(callback, wait), ...rest]),
    });
    if (!realm.setImmediate) return;
    realm.setImmediate = new Proxy(realm.setImmediate, {
      apply: (set, self, [callback, ...rest]) => {
        const extra = this.#extra(undefined, 0);
        return extra ? setTimeout(callback, extra, ...rest) : Reflect.apply(set, self, [callback, ...rest]);
      },
    });
  }

  /**
   * A timer that only resolves a promise for the test is a sleep. Any other that the project sets is work.
   * @param {unknown} callback @param {number} wait
   */
  #extra(callback, wait) {
    const stack = project.caller() ? project.here() : [];
    const resolves = typeof callback === 'function' && /\[native code\]|^\(\) => \w+\(\)$/.test(unmarked(String(callback)));
    const sleeps = resolves && stack.length > 0 && stack.every((place) => project.isTestCode(place.file));
    const site = sleeps ? stack.slice(-1) : stack;
    this.reach(sleeps ? 'sleep' : 'work', site, { seconds: wait / 1000 });
    const pause = sleeps ? this.#request.stretch : this.#request.delay;
    return pause && pause.file === site[0]?.file && pause.line === site[0]?.line ? pause.seconds * 1000 : 0;
  }
}

module.exports = { Conditions };
