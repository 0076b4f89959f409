// Runs in vitest's workers, as a subclass of the runner that the project would have had.
'use strict';

const { readFileSync } = require('node:fs');
const path = require('node:path');
const events = require('./events.cjs');
const { Trial, entriesOf, install } = require('./trial.cjs');

/** @type {InstanceType<typeof Trial> | undefined} Without isolation, one serves all the files of a worker. */
let trial;

/** @param {any} suite @returns {unknown} The first failure of a hook or of collection. */
function suiteError(suite) {
  return suite.result?.errors?.find((/** @type {any} */ error) => !/^No test (suite )?found/.test(error.message));
}

/** @param {any} Base @param {any} vi @param {string} orders */
module.exports = function extend(Base, vi, orders) {
  const { request, offset } = JSON.parse(readFileSync(orders, 'utf8'));
  if (!trial) install();
  const run = (trial ??= new Trial(request, globalThis, { fake: () => vi.isFakeTimers(), real: () => vi.useRealTimers() }));
  /** @type {Map<any, string>} */
  let names = new Map();

  return class extends Base {
    /** @param {any} file */
    #plan(file) {
      const shown = path.relative(process.env.DTPLAN_DIR ?? '', file.filepath).replaceAll(path.sep, '/');
      const entries = entriesOf(file, (task) => task.tasks, (parts) => [shown, ...parts].join(' > '));
      names = new Map(entries.map((entry) => [entry.task, entry.name]));
      for (const { task, blocks } of entries) {
        for (const part of [file, ...blocks, task]) Object.assign(part, { concurrent: false, retry: 0 }, !request.own.list && { shuffle: false });
      }
      const index = request.own.segments.findIndex((/** @type {any} */ segment, /** @type {number} */ i) => i >= offset && segment.file === path.resolve(file.filepath));
      return request.own.list ? undefined : run.plan(index, file.filepath, entries);
    }

    /** @param {any} suite */
    async onBeforeRunSuite(suite) {
      const isFile = 'filepath' in suite;
      if (isFile && suiteError(suite)) run.fault('unloadable', suite.filepath, suiteError(suite));
      const steps = isFile ? this.#plan(suite) : request.own.list ? undefined : run.enter().steps;
      if (steps) {
        suite.tasks = steps.map((step) => step.task);
        if (!isFile) suite.result = undefined;
        if (suite.mode === 'skip' || suite.mode === 'todo') run.abandon(suite.tasks.length);
      }
      await super.onBeforeRunSuite?.(suite);
    }

    /** @param {any} suite */
    async onAfterRunSuite(suite) {
      const error = suiteError(suite);
      if (error && !request.own.list) {
        if (run.comesNext(suite.tasks[0])) run.abandon(suite.tasks.length, error);
        else run.fault('outside', suite.file?.filepath ?? suite.filepath, error);
      }
      await super.onAfterRunSuite?.(suite);
    }

    /** @param {any} test */
    async onBeforeRunTask(test) {
      const runs = test.mode === 'run' || test.mode === 'queued';
      if (request.own.list) {
        events.emit('listed', { test: names.get(test), fixed: !runs });
        test.mode = 'skip';
        return;
      }
      const step = run.enter();
      test.result = undefined;
      if (step.skip) test.mode = 'skip';
      else run.start(step.name);
      if (!runs && !step.skip) run.finish('skip');
      await super.onBeforeRunTask?.(test);
    }

    /** @param {any} test */
    async onAfterRunTask(test) {
      const { state, errors } = test.result;
      run.finish(state === 'pass' || state === 'fail' ? state : 'skip', errors?.[0]);
      await super.onAfterRunTask?.(test);
    }
  };
};
