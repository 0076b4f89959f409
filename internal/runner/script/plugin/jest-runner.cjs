// Stands between jest and jest-circus, beside the project's own environment and set-up files.
'use strict';

const path = require('node:path');
const events = require('./events.cjs');
const { mocks } = require('./memory.cjs');
const { Trial, entriesOf } = require('./trial.cjs');

/** @type {{request?: any, circus?: any, index: number, ran: boolean}} What the driver wants run. */
const current = { index: 0, ran: false };

/** @param {any} test */
function errorOf(test) {
  const [error, origin] = [test.errors[0]].flat();
  // A time-out has no stack of its own, so circus keeps that of the test's declaration.
  return error?.stack ? error : { message: `thrown: ${JSON.stringify(error)}`, stack: origin?.stack };
}

/** @param {any} realm @param {InstanceType<typeof Trial>} trial @param {string} file */
function handler(realm, trial, file) {
  const { list } = trial.request.own;
  /** @type {Map<any, string>} */
  let names = new Map();
  /** @type {Set<any>} */
  const unselected = new Set();
  let skipped = false;

  /** @param {any} state */
  function begin(state) {
    const prefix = file === process.env.DTPLAN_FILE ? [] : [path.relative(process.cwd(), file).replaceAll(path.sep, '/')];
    const entries = entriesOf(state.rootDescribeBlock, (task) => task.children, (parts) => [...prefix, ...parts].join(' › '));
    names = new Map(entries.map((entry) => [entry.task, entry.name]));
    for (const { task, blocks } of entries) {
      const id = [...blocks, task].map((part) => part.name).join(' ');
      const unfocused = state.hasFocusedTests && task.mode !== 'only';
      if (task.mode === 'skip' || task.mode === 'todo' || unfocused || state.testNamePattern?.test(id) === false) unselected.add(task);
      task.concurrent = false;
      if (list) task.mode = 'skip';
    }
    state.testNamePattern = null;
    realm[Symbol.for('RETRY_TIMES')] = 0;
    state.describeRetryOptions = new WeakMap();
    if (!list) state.rootDescribeBlock.children = trial.plan(current.index, file, entries).map((step) => step.task);
  }

  return (/** @type {any} */ event, /** @type {any} */ state) => {
    const { name, test, describeBlock } = event;
    if (name === 'run_start') {
      current.ran = true;
      begin(state);
    } else if (list) {
      if (name === 'test_start') events.emit('listed', { test: names.get(test), fixed: unselected.has(test) });
    } else if (name === 'run_describe_start' && describeBlock.parent) {
      describeBlock.children = trial.enter().steps.map((step) => step.task);
    } else if (name === 'test_start') {
      const step = trial.enter();
      if (step.skip) test.mode = 'skip';
      // A test that runs again must not inherit its errors, nor look for a second snapshot.
      if (test.invocations > 1 || test.status) {
        test.errors = [];
        realm[Symbol.for('$$jest-matchers-object')]?.state.snapshotState?._counters?.clear();
      }
      skipped = step.skip;
      if (!skipped) trial.start(step.name);
    } else if ((name === 'test_skip' || name === 'test_todo') && !skipped) {
      trial.finish('skip');
    } else if (name === 'test_done') {
      trial.finish(test.errors.length > 0 ? 'fail' : 'pass', errorOf(test));
    } else if (name === 'run_finish' && state.unhandledErrors.length > 0) {
      trial.fault('outside', file, [state.unhandledErrors[0]].flat()[0]);
    }
  };
}

/** @param {any} globalConfig @param {any} config @param {any} environment @param {any} runtime @param {string} file @param {any[]} rest */
async function run(globalConfig, config, environment, runtime, file, ...rest) {
  const realm = environment.global;
  const timers = {
    fake: () => 'clock' in realm.setTimeout || 'clock' in realm.Date,
    real: () => environment.fakeTimersModern.useRealTimers(),
  };
  mocks.queued = (mock) => environment.moduleMocker?._mockConfigRegistry?.get(mock)?.specificMockImpls ?? [];
  const trial = new Trial(current.request, realm, timers);
  const theirs = environment.handleTestEvent?.bind(environment);
  const ours = handler(realm, trial, file);
  // A file that belongs to several projects is run in the first.
  const again = current.ran;
  environment.handleTestEvent = (/** @type {any} */ event, /** @type {any} */ state) => {
    if (!again) ours(event, state);
    else if (event.name === 'run_start') state.rootDescribeBlock.children = [];
    return theirs?.(event, state);
  };
  try {
    return await (current.circus.default ?? current.circus)({ ...globalConfig, randomize: Boolean(trial.request.own.seed) }, config, environment, runtime, file, ...rest);
  } catch (error) {
    trial.fault('unloadable', file, error);
    throw error;
  } finally {
    trial.close();
  }
}

module.exports = Object.assign(run, { current });
