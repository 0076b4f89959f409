// Keeps track of the timers that the project sets, to name those that outlive their test and to stop them.
'use strict';

const project = require('./project.cjs');

/**
 * Returns a function that lists the timers that have been set from now on and are still due.
 * @param {any} realm
 * @returns {() => import('./memory.cjs').Cell[]}
 */
function watchTimers(realm) {
  /** @type {Map<unknown, import('./events.cjs').Place[]>} */
  const due = new Map();
  const { clearTimeout } = realm;
  for (const name of ['setTimeout', 'setInterval']) {
    realm[name] = new Proxy(realm[name], {
      apply(set, self, [callback, ...rest]) {
        if (!project.caller() || typeof callback !== 'function') return Reflect.apply(set, self, [callback, ...rest]);
        const noting = new Proxy(callback, {
          apply(target, self, args) {
            if (name === 'setTimeout') due.delete(timer);
            return Reflect.apply(target, self, args);
          },
        });
        /** @type {unknown} */
        const timer = Reflect.apply(set, self, [noting, ...rest]);
        due.set(timer, project.here());
        return timer;
      },
    });
  }
  for (const name of ['clearTimeout', 'clearInterval']) {
    realm[name] = new Proxy(realm[name], {
      apply(clear, self, args) {
        due.delete(args[0]);
        return Reflect.apply(clear, self, args);
      },
    });
  }
  return () =>
    [...due].map(([timer, stack]) => ({
      name: `the timer of ${stack[0].file}:${stack[0].line}`,
      kind: 'task',
      changed: () => true,
      reset: () => clearTimeout(timer),
      facts: () => ({ sort: 'timer' }),
      stack,
    }));
}

module.exports = { watchTimers };
