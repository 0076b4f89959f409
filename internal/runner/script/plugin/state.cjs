// Finds the state of a test's realm that has changed since a baseline.
'use strict';

const path = require('node:path');
const { Memory, isMock } = require('./memory.cjs');
const project = require('./project.cjs');

/**
 * @typedef {import('./memory.cjs').Cell} Cell
 * @typedef {import('./memory.cjs').Root} Root
 * @typedef {import('./scopes.cjs').Scope} Scope
 * @typedef {{fake: () => boolean, real: () => void}} Timers The framework's control of the clock.
 */

const frameworks = /^(?:vitest|@vitest\/|@jest\/|jest\b|@babel\/|node:(?:assert|test)|assert$|chai$)/;
const runnersOwn = /^(?:__vi(?:te)?st|__dtplan|__coverage|__VITEST|expect$|jest$|vi$|vitest$|describe$|it$|test$)/;
// Fake timers replace all of these at once.
const timed = /^(?:(?:set|clear)(?:Timeout|Interval|Immediate)|Date|performance|Intl|queueMicrotask|(?:request|cancel)[A-Z]\w+|process\.(?:hrtime|nextTick))$/;
const { cwd, chdir } = process;

/** @param {string} file */
function stem(file) {
  const { name, dir } = path.posix.parse(file.replace(/^node:/, ''));
  return name === 'index' && dir.length > 1 ? path.posix.basename(dir) : name;
}

/** @param {Scope} scope @param {string} name @returns {{value: unknown} | undefined} */
function read(scope, name) {
  try {
    return { value: scope.run(name) };
  } catch {
    // It belongs to an inner function.
    return undefined;
  }
}

/**
 * @param {string} name @param {string} kind @param {string} sort
 * @param {() => any} get @param {(old: any) => void} put
 * @returns {Cell}
 */
function setting(name, kind, sort, get, put) {
  const was = get();
  return { name, kind, changed: () => !Object.is(get(), was), reset: () => put(was), read: () => [get()], write: ([old]) => put(old), facts: () => ({ sort }) };
}

class State {
  /** @type {Cell[]} */
  #variables = [];
  /** @type {Cell[]} */
  #settings = [];
  /** @type {Map<string, unknown[]>} */
  #known = new Map();
  #realm;
  #environment;
  #memory;
  #globals = new Memory([]);

  /** @param {any} realm @param {Scope[]} scopes @param {Timers} timers */
  constructor(realm, scopes, timers) {
    this.#realm = realm;
    this.#environment = { ...realm.process.env };
    const own = Object.getOwnPropertyNames(realm).filter((name) => runnersOwn.test(name));
    this.#memory = new Memory([realm, realm.process, realm.process.env, ...own.map((name) => realm[name])]);
    this.adopt(scopes);
    this.#watchGlobals();
    this.#settings.push(
      setting('the working directory', 'directory', 'directory', () => cwd.call(process), (old) => chdir.call(process, old)),
      setting('fake timers', 'variable', 'timers', timers.fake, (old) => old || timers.real()),
    );
    if (realm.document?.body) this.#watchPage();
  }

  #watchGlobals() {
    const realm = this.#realm;
    const root = { name: 'globalThis', path: 'globalThis', file: '' };
    this.#globals.add([
      [{ ...root, name: 'process', path: 'process', depth: 0 }, realm.process],
      [{ ...root, depth: 0 }, realm],
    ]);
    const globals = Object.entries(Object.getOwnPropertyDescriptors(realm)).filter(([name]) => !name.startsWith('_'));
    this.#memory.add(globals.map(([name, { value }]) => [{ name, path: name, file: '', depth: 1 }, value]));
  }

  #watchPage() {
    const { document, localStorage } = this.#realm;
    const refill = (/** @type {string} */ old) => {
      localStorage.clear();
      for (const [key, value] of JSON.parse(old)) localStorage.setItem(key, value);
    };
    this.#settings.push(setting('document.body', 'variable', 'page', () => document.body.innerHTML, (old) => (document.body.innerHTML = old)));
    if (localStorage) {
      this.#settings.push(setting('localStorage', 'variable', 'storage', () => JSON.stringify(Object.entries(localStorage)), refill));
    }
  }

  /**
   * Modules that are imported later join the baseline as they finish loading.
   * @param {Scope[]} scopes
   */
  adopt(scopes) {
    /** @type {[Root, unknown][]} */
    const roots = [];
    /** @type {[Root, unknown][]} */
    const imports = [];
    for (const scope of scopes) {
      for (const [name, from] of scope.names) {
        const now = frameworks.test(from) ? undefined : read(scope, name);
        const shown = project.isTestCode(scope.file) ? name : `${stem(scope.file)}.${name}`;
        const same = this.#known.get(shown) ?? [];
        // An inner scope sees the outer's variables too, and every scope the globals.
        if (!now || (Object(now.value) === now.value && (same.includes(now.value) || now.value === this.#realm[name]))) continue;
        this.#known.set(shown, [...same, now.value]);
        if (from) {
          const spelled = /^_/.test(name) ? '' : name;
          imports.push([{ name: spelled || stem(from), path: spelled, file: scope.file, depth: 3 }, now.value]);
        } else {
          const root = { name: shown, path: name, file: scope.file, depth: 8 };
          roots.push([root, now.value]);
          this.#watchVariable(scope, root, now.value);
        }
      }
    }
    this.#memory.add(roots);
    this.#memory.add(imports);
  }

  /** @param {Scope} scope @param {Root} root @param {unknown} was */
  #watchVariable(scope, root, was) {
    const name = root.path;
    const write = (/** @type {unknown[]} */ [value]) => {
      scope.run(`${name} = __value`, value);
      // Compiled to CommonJS, an exported variable has a copy.
      const exports = read(scope, 'exports')?.value;
      if (exports && Object.getOwnPropertyDescriptor(exports, name)?.writable) Reflect.set(exports, name, value);
    };
    const facts = () => ({ ...root, sort: 'variable', spy: isMock(scope.run(name)) });
    const changed = () => !Object.is(scope.run(name), was);
    this.#variables.push({ name: root.name, kind: 'variable', changed, reset: () => write([was]), read: () => [scope.run(name)], write, facts });
  }

  /** @returns {Cell[]} */
  #environmentCells() {
    const was = this.#environment;
    const now = () => this.#realm.process.env;
    return [...new Set([...Object.keys(was), ...Object.keys(now())])].map((variable) => ({
      name: `$${variable}`,
      kind: 'env',
      changed: () => now()[variable] !== was[variable],
      reset: () => void (variable in was ? (now()[variable] = was[variable]) : delete now()[variable]),
      read: () => [now()[variable]],
      write: ([value]) => void (value === undefined ? delete now()[variable] : (now()[variable] = value)),
      facts: () => ({ sort: 'env', path: `process.env.${variable}`, added: !(variable in was) }),
    }));
  }

  /**
   * Copies the objects beneath some values that have come since the baseline.
   * @param {unknown[]} values
   */
  newObjects(values) {
    return this.#memory.beyond(values);
  }

  /**
   * Lists what differs, likeliest first: test files rebind their own variables all the time.
   * @param {string[]} [names] Spares the search for others.
   */
  changed(names) {
    const wanted = (/** @type {Cell} */ cell) => (!names || names.includes(cell.name)) && cell.changed();
    const settings = [...this.#settings, ...this.#environmentCells()].filter(wanted);
    const faked = settings.some((cell) => cell.name === 'fake timers');
    const objects = [...this.#globals.changed(names).filter((cell) => !runnersOwn.test(cell.name)), ...this.#memory.changed(names)].filter(
      (cell) => !(faked && timed.test(cell.name)),
    );
    const variables = this.#variables.filter(wanted);
    return [...settings, ...variables.filter((cell) => cell.name.includes('.')), ...objects, ...variables.filter((cell) => !cell.name.includes('.'))];
  }
}

module.exports = { State };
