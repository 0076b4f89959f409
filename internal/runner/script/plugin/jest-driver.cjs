// Runs jest in this process, once for each segment of a request. Each test file gets a new realm and module registry,
// as it does in a worker. A run that leaves anything behind outside those ends the process.
'use strict';

const { existsSync } = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const events = require('./events.cjs');
const { Memory } = require('./memory.cjs');
const { serve, die } = require('./serve.cjs');
const trial = require('./trial.cjs');

/** @typedef {import('./events.cjs').Request} Request */

const [script, ...args] = process.argv.slice(2);
const shared = ['fs', 'fs/promises', 'os', 'path', 'http', 'https', 'net', 'child_process', 'crypto', 'dns', 'util'];

/** Finds a package as each of a chain of packages would find the next. @param {string[]} chain */
function find(...chain) {
  return chain.reduce((from, name) => createRequire(from).resolve(name), script);
}

/** An older jest would load, and then run no test. */
function checkVersion() {
  const { version } = require(find('jest-cli/package.json'));
  if (parseInt(version, 10) < 27) throw new Error(`dtplan needs jest 27 or later, and this project has ${version}`);
}

/** Reads jest's arguments as it does. Before version 30, the function for that is not exported. */
function readArguments() {
  const main = find('jest-cli');
  const homes = [main, ...['run.js', 'cli/index.js'].map((file) => path.join(path.dirname(main), file))].filter(existsSync);
  const home = homes.map((file) => require(file)).find((exported) => exported.buildArgv);
  if (!home) throw new Error('dtplan does not know how this version of jest reads its arguments');
  return home.buildArgv(args);
}

/** What the realms of all test files share. */
function outside() {
  const memory = new Memory([]);
  memory.add(shared.map((name) => [{ name, path: '', file: '', depth: 0 }, require(name)]));
  const handles = () => process.getActiveResourcesInfo().filter((kind) => /TCP|UDP|Process|FSEvent/.test(kind)).length;
  const was = { handles: handles(), directory: process.cwd() };
  return () => memory.changed().length === 0 && handles() <= was.handles && process.cwd() === was.directory;
}

/**
 * Returns the files of CI's selection, which jest can only print.
 * @param {(options: object) => Promise<unknown>} run
 */
async function selection(run) {
  const { log } = console;
  let printed = '[]';
  console.log = (text) => void (printed = text);
  try {
    await run({ listTests: true, json: true });
    return JSON.parse(printed);
  } finally {
    console.log = log;
  }
}

async function main() {
  process.env.NODE_ENV ??= 'test';
  checkVersion();
  trial.install();
  const argv = await readArguments();
  const { runCLI } = require(find('jest-cli', '@jest/core'));
  const { readConfigs } = require(find('jest-cli', 'jest-config'));
  const projects = argv.projects ?? [process.cwd()];
  const { globalConfig, configs } = await readConfigs(argv, projects);
  const runners = configs.map((/** @type {any} */ config) => config.testRunner);
  if (!runners.every((/** @type {string} */ runner) => runner.includes('jest-circus'))) {
    throw new Error('dtplan needs jest-circus, which is the default test runner from jest 27 on');
  }
  const current = require('./jest-runner.cjs').current;
  current.circus = require(runners[0]);
  const overrides = {
    ...{ runInBand: true, maxWorkers: undefined, workerIdleMemoryLimit: undefined, watch: false, watchAll: false, watchman: false },
    ...{ coverage: false, collectCoverage: false, ci: true, updateSnapshot: false, bail: 0, json: false, outputFile: undefined },
    ...{ shard: undefined, onlyChanged: false, changedSince: undefined, onlyFailures: false, findRelatedTests: false },
    ...{ detectOpenHandles: false, testResultsProcessor: undefined, silent: true, passWithNoTests: true },
    cacheDirectory: path.join(process.env.DTPLAN_CACHE ?? '', 'jest'),
    reporters: [path.join(__dirname, 'jest-reporter.cjs')],
    testRunner: path.join(__dirname, 'jest-runner.cjs'),
  };
  const onlyThis = { runTestsByPath: true, testPathPattern: undefined, testPathPatterns: undefined };
  const selected = await selection((options) => runCLI({ ...argv, ...overrides, ...options }, projects));
  const facts = { root: globalConfig.rootDir, files: selected, isolated: true, shuffles: Boolean(globalConfig.randomize) };
  await serve(facts, async (request) => {
    const untouched = outside();
    const { segments, seed } = request.own;
    for (const [index, { file }] of segments.entries()) {
      Object.assign(current, { request, index, file, ran: false });
      const shuffle = seed ? { randomize: true, seed: Number(seed) } : { randomize: false };
      const { results } = await runCLI({ ...argv, ...overrides, ...shuffle, ...onlyThis, _: [file] }, projects);
      const error = results.testResults[0]?.testExecError;
      if (error && !current.ran) events.emit('unloadable', { message: error.message });
    }
    return untouched();
  });
}

main().catch(die);
