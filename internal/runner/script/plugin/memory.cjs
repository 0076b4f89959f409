// Copies the objects reachable from some roots, to name what changes in them and to put it back in place.
'use strict';

const { types } = require('node:util');

/**
 * @typedef {import('./events.cjs').Place} Place
 *
 * @typedef {object} Cell One named piece of state.
 * @property {string} name
 * @property {string} kind
 * @property {() => boolean} changed
 * @property {() => void} reset
 * @property {() => unknown[]} [read] Its present value, which `write` puts in place again.
 * @property {(value: any[]) => void} [write]
 * @property {Place[]} [stack] Where it was changed, if that is known without following it.
 * @property {() => object} facts What the fixes need to know. They hold no values.
 *
 * @typedef {object} Root
 * @property {string} name As users see it.
 * @property {string} path As the code in `file` spells it, or "" if it cannot.
 * @property {string} file
 * @property {number} depth How many levels below it are watched.
 */

const objectLimit = 50_000;
const unwatched = new Set(['prototype', 'constructor', 'caller', 'arguments', '__coverage__', '_events', '_eventsCount']);

/** @param {any} value */
const isMock = (value) => typeof value === 'function' && !types.isProxy(value) && Object.hasOwn(value, '_isMockFunction');

/** @type {{queued: (mock: any) => unknown[]}} jest keeps what a mock is to do once apart from its implementation. */
const mocks = { queued: () => [] };

/** @param {any} value */
function walkable(value) {
  const isObject = typeof value === 'function' || (typeof value === 'object' && value !== null);
  return isObject && !types.isProxy(value) && !ArrayBuffer.isView(value) && !types.isPromise(value);
}

/** @param {unknown[]} a @param {unknown[]} b */
const differ = (a, b) => a.length !== b.length || a.some((item, i) => !Object.is(item, b[i]));

/**
 * Returns how to read and refill a value that changes as a whole, or nothing for a plain object.
 * @param {any} value
 * @returns {{sort: string, read: () => any[], write: (items: any[]) => void} | undefined}
 */
function container(value) {
  if (isMock(value)) {
    return {
      sort: 'mock',
      read: () => [mocks.queued(value)[0] ?? value.getMockImplementation(), ...value.mock.calls],
      write: ([implementation, ...calls]) => {
        value.mockReset();
        if (implementation) value.mockImplementation(implementation);
        value.mock.calls.push(...calls);
      },
    };
  }
  if (Array.isArray(value)) {
    return { sort: 'array', read: () => [...value], write: (items) => void value.splice(0, Infinity, ...items) };
  }
  if (types.isSet(value) || types.isMap(value)) {
    /** @type {any} */
    const whole = value;
    const step = types.isMap(value) ? 2 : 1;
    const write = (/** @type {any[]} */ items) => {
      whole.clear();
      for (let i = 0; i < items.length; i += step) whole[step === 2 ? 'set' : 'add'](...items.slice(i, i + step));
    };
    return { sort: 'collection', read: () => (step === 2 ? [...whole].flat() : [...whole]), write };
  }
  if (types.isRegExp(value)) {
    return { sort: 'pattern', read: () => [value.lastIndex], write: ([index]) => void (value.lastIndex = index) };
  }
  return types.isDate(value) ? { sort: 'date', read: () => [value.getTime()], write: ([time]) => void value.setTime(time) } : undefined;
}

/** @param {object} value @returns {Map<string, PropertyDescriptor>} */
function properties(value) {
  const all = Object.entries(Object.getOwnPropertyDescriptors(value));
  return new Map(all.filter(([key]) => !unwatched.has(key)));
}

/** @param {Root} root @param {string | number} key @returns {Root} */
function below(root, key) {
  const step = /^[A-Za-z_$][\w$]*$/.test(String(key)) ? `.${key}` : `[${JSON.stringify(key)}]`;
  const join = (/** @type {string} */ path) => (path === 'globalThis' && step[0] === '.' ? step.slice(1) : path + step);
  return { ...root, name: join(root.name), path: root.path && join(root.path), depth: root.depth - 1 };
}

class Memory {
  /** @type {Set<unknown>} */
  #seen = new Set();
  /** @type {{name: string, cells: () => Cell[]}[]} */
  #watched = [];

  /** @type {Memory | undefined} */
  #outer;

  /** @param {unknown[]} ignored */
  constructor(ignored) {
    for (const value of ignored) this.#seen.add(value);
  }

  /**
   * Copies the objects beneath some values that this copy does not have.
   * @param {unknown[]} values
   */
  beyond(values) {
    const inner = new Memory([]);
    inner.#outer = this;
    inner.add(values.map((value) => [{ name: '', path: '', file: '', depth: 4 }, value]));
    return inner;
  }

  /**
   * Breadth first, so that each object goes by its shortest name.
   * @param {[Root, unknown][]} roots
   */
  add(roots) {
    const queue = [...roots];
    for (const [root, value] of queue) {
      if (root.depth < 0 || !walkable(value) || this.#seen.has(value) || this.#seen.size > objectLimit) continue;
      if (this.#outer && this.#outer.#seen.has(value)) continue;
      this.#seen.add(value);
      try {
        for (const next of this.#watchWhole(root, value) ?? this.#watchProperties(root, value)) queue.push(next);
      } catch {
        // Host objects may refuse to be read, and then go unwatched.
      }
    }
  }

  /** @param {Root} root @param {any} value @returns {[Root, unknown][] | undefined} */
  #watchWhole(root, value) {
    const whole = container(value);
    if (!whole) return undefined;
    const was = whole.read();
    const facts = () => ({ ...root, sort: whole.sort, empty: was.length === 0, behaves: whole.read()[0] !== was[0] });
    const cell = { ...whole, name: root.name, kind: 'variable', changed: () => differ(was, whole.read()), reset: () => whole.write(was), facts };
    this.#watched.push({ name: root.name, cells: () => [cell] });
    if (whole.sort === 'mock') return [];
    return was.map((item, i) => [{ ...below(root, i), ...(whole.sort === 'array' ? {} : { name: root.name, path: '' }) }, item]);
  }

  /** @param {Root} root @param {any} value @returns {[Root, unknown][]} */
  #watchProperties(root, value) {
    const was = properties(value);
    /** @param {string} key @returns {Cell} */
    const cell = (key) => {
      const old = was.get(key);
      const now = () => Object.getOwnPropertyDescriptor(value, key);
      // A getter that gives way to a value has only been loaded.
      const loaded = () => old?.get !== undefined && now()?.get === undefined && now() !== undefined && root.depth < 3 && !isMock(value[key]);
      return {
        name: below(root, key).name,
        kind: 'variable',
        changed: () => (!old !== !now() || !Object.is(old?.value, now()?.value) || old?.get !== now()?.get) && !loaded(),
        reset: () => void (old ? Reflect.defineProperty(value, key, old) : Reflect.deleteProperty(value, key)),
        read: () => (now() ? [now()?.value, now()?.get, now()?.set] : []),
        write: (was) => {
          const accessor = was[1] || was[2] ? { get: was[1], set: was[2] } : { value: was[0], writable: true };
          if (was.length === 0) Reflect.deleteProperty(value, key);
          else Reflect.defineProperty(value, key, { ...accessor, configurable: true, enumerable: old?.enumerable ?? true });
        },
        facts: () => ({ ...below(root, key), sort: 'property', added: !old, spy: isMock(now()?.value) || isMock(now()?.get) }),
      };
    };
    this.#watched.push({ name: root.name, cells: () => [...new Set([...was.keys(), ...properties(value).keys()])].map(cell) });
    // The exports of an ES module are getters, and safe to call.
    const exports = value[Symbol.toStringTag] === 'Module' || was.has('__esModule');
    /** @type {[Root, unknown][]} */
    const parts = [...was].map(([key, old]) => [below(root, key), exports && old.get ? value[key] : old.value]);
    if (typeof value === 'function') parts.push([{ ...below(root, 'prototype'), depth: 0 }, value.prototype]);
    return parts;
  }

  /**
   * @param {string[]} [names] Confines the search to the objects that could hold these.
   * @returns {Cell[]}
   */
  changed(names) {
    const holds = (/** @type {string} */ owner) => owner === 'globalThis' || names?.some((name) => name.startsWith(owner));
    return this.#watched.filter(({ name }) => !names || holds(name)).flatMap(({ cells }) => cells().filter((cell) => cell.changed()));
  }
}

module.exports = { Memory, differ, isMock, mocks };
