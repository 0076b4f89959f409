// Makes late what Node does beside the event loop: work in its pool of threads, child processes, and what sockets receive.
// Each function and each socket is a thread of its own, whose steps are at the line that asked for the work.
'use strict';

const { ChildProcess } = require('node:child_process');
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const net = require('node:net');
const { clearTimeout, setImmediate, setTimeout } = require('node:timers');

/**
 * @typedef {import('./events.cjs').Place} Place
 * @typedef {object} Pacer
 * @property {() => number} now Real milliseconds.
 * @property {() => Place | undefined} origin The project's line that led to the running code.
 * @property {(place: Place, thread: string) => number} pause Makes a step, and returns its milliseconds.
 * @property {(thread: string) => void} retract Takes the last step off the list, if that thread made it.
 * @typedef {(owner: any, name: string, apply: (original: Function, self: any, args: any[]) => unknown) => void} Wrap
 */

const { queueMicrotask } = globalThis;
const pooled = {
  crypto: ['pbkdf2', 'scrypt', 'hkdf', 'randomBytes', 'generateKey', 'generateKeyPair'],
  zlib: ['gzip', 'gunzip', 'deflate', 'inflate', 'unzip', 'brotliCompress', 'brotliDecompress'],
  dns: ['lookup'],
};

/** @type {Set<() => void>} What is being held back. It is let go as the test ends, or it would act in the next run. */
const held = new Set();

/** @param {number} pause @param {(value?: unknown) => unknown} action */
function after(pause, action) {
  const release = () => {
    clearTimeout(timer);
    if (held.delete(release)) action();
  };
  const timer = setTimeout(release, pause);
  held.add(release);
}

/** @param {string} kind @param {number} n */
const numbered = (kind, n) => (n > 1 ? `${kind}#${n}` : kind);

/**
 * Returns a function that makes the step of a request. Those made in one go race, so each gets another thread.
 * @param {Pacer} pacer
 */
function requests(pacer) {
  /** @type {Map<string, number>} */
  const made = new Map();
  return (/** @type {string} */ kind) => {
    const place = pacer.origin();
    if (!place) return 0;
    if (made.size === 0) queueMicrotask(() => made.clear());
    const n = (made.get(kind) ?? 0) + 1;
    made.set(kind, n);
    return pacer.pause(place, numbered(kind, n));
  };
}

/**
 * A file operation starts late, so that its effect is late too.
 * @param {Wrap} wrap @param {(kind: string) => number} request @param {Pacer} pacer
 */
function slowFiles(wrap, request, pacer) {
  let inside = false;
  /** Some of these functions call others. @param {() => unknown} call */
  const once = (call) => {
    inside = true;
    try {
      return call();
    } finally {
      inside = false;
    }
  };
  for (const name of Object.keys(fs).filter((name) => `${name}Sync` in fs)) {
    wrap(fs, name, (original, self, args) => {
      const call = () => Reflect.apply(original, self, args);
      if (inside || typeof args.at(-1) !== 'function') return call();
      const pause = request(`fs.${name}`);
      try {
        return pause ? after(pause, () => once(call)) : once(call);
      } catch (error) {
        // Bad arguments are refused at once, however slow the disk is.
        pacer.retract(`fs.${name}`);
        throw error;
      }
    });
    // This one returns no promise.
    if (name === 'glob') continue;
    wrap(fs.promises, name, (original, self, args) => {
      const call = () => Reflect.apply(original, self, args);
      const pause = inside ? 0 : request(`fs.${name}`);
      return pause ? new Promise((resolve) => after(pause, resolve)).then(call) : call();
    });
  }
}

/** @param {Wrap} wrap @param {(kind: string) => number} request */
function slowPool(wrap, request) {
  for (const [kind, names] of Object.entries(pooled)) {
    for (const name of names) {
      wrap(require(`node:${kind}`), name, (original, self, args) => {
        const callback = args.at(-1);
        const pause = typeof callback === 'function' ? request(`${kind}.${name}`) : 0;
        const late = (/** @type {unknown[]} */ ...results) => after(pause, () => callback(...results));
        return Reflect.apply(original, self, pause ? [...args.slice(0, -1), late] : args);
      });
    }
  }
}

/** @param {Wrap} wrap @param {(kind: string) => number} request */
function slowChildren(wrap, request) {
  if (process.platform === 'win32') return;
  wrap(ChildProcess.prototype, 'spawn', (original, child, args) => {
    const pause = request('child_process');
    const result = Reflect.apply(original, child, args);
    // The method `kill` would mark the child as killed.
    const signal = (/** @type {string} */ name) => child._handle && process.kill(child.pid, name);
    if (pause && child.pid && signal('SIGSTOP')) after(pause, () => signal('SIGCONT'));
    return result;
  });
}

/**
 * What one socket receives stays in order. Its steps are at the line that last wrote to it, or else opened it.
 * @param {Wrap} wrap @param {Pacer} pacer
 */
function slowSockets(wrap, pacer) {
  /** @type {WeakMap<object, {thread: string, place: Place, queue: {due: number, deliver: () => unknown}[]}>} */
  const sockets = new WeakMap();
  let count = 0;
  const meet = (/** @type {object} */ socket) => {
    const place = pacer.origin();
    if (place && !sockets.has(socket)) sockets.set(socket, { thread: numbered('socket', ++count), place, queue: [] });
    return sockets.get(socket);
  };
  const drain = (/** @type {{due: number, deliver: () => unknown}[]} */ queue) =>
    after(Math.max(1, queue[0].due - pacer.now()), () => {
      const next = queue.shift();
      if (queue.length > 0) drain(queue);
      next?.deliver();
    });

  wrap(net.Socket.prototype, 'write', (original, socket, args) => {
    const known = socket !== process.stdout && socket !== process.stderr && meet(socket);
    if (known) known.place = pacer.origin() ?? known.place;
    return Reflect.apply(original, socket, args);
  });
  wrap(net.Socket.prototype, 'push', (original, socket, args) => {
    const deliver = () => Reflect.apply(original, socket, args);
    const known = meet(socket);
    const pause = known ? pacer.pause(known.place, known.thread) : 0;
    if (!known || (!pause && known.queue.length === 0)) return deliver();
    if (known.queue.push({ due: pacer.now() + pause, deliver }) === 1) drain(known.queue);
    return true;
  });
  wrap(net.Server.prototype, 'emit', (original, server, args) => {
    // Only here is it known which line led to an accepted socket. An HTTP server would read past it, unless it takes it
    // for one that is read already.
    if (args[0] === 'connection' && args[1]?._handle && meet(args[1])) args[1]._handle._consumed = true;
    return Reflect.apply(original, server, args);
  });
}

/**
 * Returns a function that takes the hooks away again, and lets go what they hold.
 * @param {Pacer} pacer
 */
function intercept(pacer) {
  /** @type {(() => unknown)[]} */
  const undo = [];
  /** @type {Wrap} */
  const wrap = (owner, name, apply) => {
    const was = Object.getOwnPropertyDescriptor(owner, name);
    if (typeof owner[name] !== 'function' || was?.configurable === false) return;
    const value = new Proxy(owner[name], { apply });
    Object.defineProperty(owner, name, { value, writable: true, configurable: true, enumerable: was?.enumerable });
    undo.push(() => (was ? Object.defineProperty(owner, name, was) : delete owner[name]));
  };
  const request = requests(pacer);
  slowFiles(wrap, request, pacer);
  slowPool(wrap, request);
  slowChildren(wrap, request);
  slowSockets(wrap, pacer);
  syncBuiltinESMExports();
  return () => {
    undo.splice(0).forEach((step) => step());
    syncBuiltinESMExports();
    for (const release of [...held]) setImmediate(release);
  };
}

module.exports = { intercept };
