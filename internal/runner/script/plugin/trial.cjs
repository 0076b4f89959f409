// One run as a realm sees it: which tests to run in what order, what to watch, and what to report.
'use strict';

const { Conditions } = require('./conditions.cjs');
const events = require('./events.cjs');
const files = require('./files.cjs');
const { Schedule } = require('./holds.cjs');
const network = require('./network.cjs');
const project = require('./project.cjs');
const scopes = require('./scopes.cjs');
const statements = require('./statements.cjs');
const { watchTimers } = require('./timers.cjs');

/**
 * @typedef {object} Entry A test of the file.
 * @property {string} name
 * @property {any} task The framework's object for it.
 * @property {any[]} blocks The describe blocks around it, outermost first.
 *
 * @typedef {object} Step A test, or one visit to a describe block.
 * @property {any} task
 * @property {string} name
 * @property {Step[]} steps
 * @property {number} first The position in the run of its first test, and `last` that of its last.
 * @property {number} last
 */

const messageLimit = 4000;

/** Both frameworks have already mapped an error's stack to source lines. @param {any} error @param {string} file */
function failure(error, file) {
  const stack = String(error?.stack ?? '');
  const places = [...stack.matchAll(/(?:\(|at (?:async )?)((?:file:\/\/)?(?:\/|\w:\\)[^()\n]*?):(\d+):\d+\)?$/gm)]
    .map(([, path, line]) => ({ file: project.relative(path), line: Number(line) }))
    .filter((place) => place.file);
  const text = error?.message === undefined ? `thrown: ${JSON.stringify(error)}` : String(error.message);
  const message = error?.name && error.name !== 'Error' && !error.matcherResult ? `${error.name}: ${text}` : text;
  return { message: message.slice(0, messageLimit), place: places.find((place) => place.file === file) ?? places[0] };
}

class Trial {
  /** @type {import('./scopes.cjs').Scope[]} */
  #scopes = [];
  /** @type {import('./state.cjs').State | undefined} */
  #state;
  /** @type {import('./follow.cjs').Follower | undefined} */
  #follower;
  /** @type {Step[]} The steps that have not begun, in order. */
  #coming = [];
  /** @type {Conditions | undefined} */
  #conditions;
  /** @type {InstanceType<typeof Schedule> | undefined} */
  #schedule;
  /** @type {() => import('./memory.cjs').Cell[]} */
  #dueTimers = () => [];
  #compared = false;
  #unhook = () => {};
  #file = '';
  #running = '';
  #realm;
  #timers;
  request;

  /** @param {import('./events.cjs').Request} request @param {any} realm @param {import('./state.cjs').Timers} timers */
  constructor(request, realm, timers) {
    this.request = request;
    this.#realm = realm;
    this.#timers = timers;
    events.sendTo(request.events);
    files.follow(this.#watches() ? request.backups : '');
    const adopt = (/** @type {import('./scopes.cjs').Scope} */ scope) => (this.#state ? this.#state.adopt([scope]) : this.#scopes.push(scope));
    if (request.marks && statements.available()) this.#schedule = new Schedule(realm, request);
    else if (request.marks) events.emit('unmarked');
    scopes.collect(realm, this.#watches() ? adopt : undefined, this.#schedule !== undefined);
    if (request.hooks) {
      this.#conditions = new Conditions(realm, request);
      this.#unhook = network.intercept(request, this.#conditions);
    }
  }

  #watches() {
    return Boolean(this.request.watch || this.request.reset || this.request.follow);
  }

  /**
   * Returns the steps of a segment. A block is visited again if the order leaves it and comes back.
   * @param {number} index @param {string} file @param {Entry[]} entries
   */
  plan(index, file, entries) {
    const { segments } = this.request.own;
    const byName = new Map(entries.map((entry) => [entry.name, entry]));
    let position = segments.slice(0, index).flatMap((segment) => segment.tests).length;
    /** @type {Step[]} */
    const top = [];
    this.#file = project.relative(file);
    this.#coming = [];
    for (const name of segments[index].tests) {
      const entry = byName.get(name);
      let steps = top;
      for (const task of entry ? [...entry.blocks, entry.task] : []) {
        let step = steps.at(-1);
        if (!step || step.task !== task || task === entry?.task) {
          step = { task, name, steps: [], first: position, last: position };
          steps.push(step);
          this.#coming.push(step);
        }
        step.last = position;
        steps = step.steps;
      }
      position++;
    }
    return top;
  }

  /**
   * Begins the next step, before its hooks. The blocks that the last test shares with earlier ones are its own set-up,
   * so the baseline is taken inside them, and the comparison outside those that it has to itself.
   * @returns {Step & {skip: boolean}}
   */
  enter() {
    const step = /** @type {Step} */ (this.#coming.shift());
    const last = this.request.tests.length - 1;
    if (this.#watches() && !this.#state && (step.last < last || step.first === last)) this.#takeBaseline();
    if (this.#state && step.first === last && !this.#compared) this.#compare(this.#state);
    if (step.steps.length === 0) this.#conditions?.restart();
    if (step.steps.length === 0 && step.first === last) this.#schedule?.begin();
    return { ...step, skip: files.stopped() || (this.#compared && this.request.follow !== undefined && !this.request.keep) };
  }

  /** @param {unknown} task */
  comesNext(task) {
    return task !== undefined && this.#coming[0]?.task === task;
  }

  /**
   * Reports the next steps as skipped or, if their block's set-up has failed, as failed.
   * @param {number} count @param {unknown} [error]
   */
  abandon(count, error) {
    for (let i = 0; i < count; i++) {
      const { steps, name } = this.enter();
      this.abandon(steps.length, error);
      if (steps.length > 0) continue;
      this.start(name);
      this.finish(error ? 'fail' : 'skip', error);
    }
  }

  #takeBaseline() {
    const { State } = require('./state.cjs');
    if (!this.#timers.fake()) this.#dueTimers = watchTimers(this.#realm);
    const state = (this.#state = new State(this.#realm, this.#scopes, this.#timers));
    const { follow } = this.request;
    if (!follow) return;
    const { Follower } = require('./follow.cjs');
    this.#follower = new Follower(follow, state);
  }

  /** @param {import('./state.cjs').State} state */
  #compare(state) {
    this.#compared = true;
    this.#follower?.stop();
    for (const { name, stack } of this.#follower?.writes ?? []) events.emit('write', { name, ...project.located(stack) });
    if (this.request.keep) this.#follower?.rewind(this.request.keep);
    const cells = [...state.changed(), ...files.changed(), ...this.#dueTimers()];
    const reported = new Set();
    for (const cell of cells) {
      if (this.request.watch && !reported.has(cell.name)) {
        events.emit('change', { name: cell.name, kind: cell.kind, facts: cell.facts(), ...project.located(cell.stack) });
        reported.add(cell.name);
      }
    }
    for (const cell of cells.filter((cell) => this.request.reset?.includes(cell.name))) cell.reset();
  }

  /** @param {string} name */
  start(name) {
    this.#running = name;
    events.emit('start', { test: name });
  }

  /** @param {'pass' | 'fail' | 'skip'} status @param {unknown} [error] */
  finish(status, error) {
    this.#schedule?.end();
    for (const timer of this.#dueTimers()) {
      if (this.request.reset?.includes(timer.name)) timer.reset();
    }
    events.emit('result', { test: this.#running, status, ...(status === 'fail' && this.#describe(error)) });
  }

  /** Reports a failure that belongs to no test. @param {string} event @param {string} file @param {unknown} error */
  fault(event, file, error) {
    this.#file = project.relative(file);
    events.emit(event, { name: this.#file, ...this.#describe(error) });
  }

  /** @param {unknown} error */
  #describe(error) {
    const { message, place } = failure(error, this.#file);
    return { message, ...place };
  }

  close() {
    if (!this.#compared) this.#follower?.stop();
    this.#unhook();
    this.#schedule?.close();
    files.follow('');
  }
}

/**
 * Lists a file's tests. A name that comes again is numbered, so that each can be asked for.
 * @param {any} root @param {(task: any) => any[] | undefined} children @param {(names: string[]) => string} spell
 */
function entriesOf(root, children, spell) {
  /** @type {Entry[]} */
  const entries = [];
  /** @type {Map<string, number>} */
  const counts = new Map();
  const visit = (/** @type {any} */ task, /** @type {any[]} */ blocks) => {
    const inner = children(task);
    inner?.forEach((child) => visit(child, [...blocks, task]));
    if (inner) return;
    const name = spell([...blocks, task].map((part) => part.name));
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    entries.push({ name: count > 1 ? `${name} #${count}` : name, task, blocks });
  };
  children(root)?.forEach((child) => visit(child, []));
  return entries;
}

function install() {
  scopes.install();
  files.install();
}

module.exports = { Trial, entriesOf, install };
