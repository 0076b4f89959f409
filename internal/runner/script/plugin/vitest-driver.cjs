// Keeps vitest's server, with what it has compiled, and has it start new workers for each request.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const events = require('./events.cjs');
const { serve, die } = require('./serve.cjs');

const [script, ...args] = process.argv.slice(2);
const home = path.dirname(script);
const orders = path.join(path.dirname(process.env.DTPLAN_EVENTS ?? ''), 'orders.json');

/** @type {string[]} */
let batch = [];

/** @param {any} spec */
const fileOf = (spec) => path.resolve(spec.moduleId ?? spec[1]);

class Sequencer {
  /** @param {any[]} specs */
  shard(specs) {
    return specs;
  }

  /** @param {any[]} specs */
  sort(specs) {
    return [...specs].sort((a, b) => batch.indexOf(fileOf(a)) - batch.indexOf(fileOf(b)));
  }
}

/** Writes a runner that extends the project's own, or else vitest's. @param {any} config */
function writeRunner(config) {
  const file = path.join(path.dirname(orders), `runner-${fs.readdirSync(path.dirname(orders)).length}.mjs`);
  const base = config.runner ? `import Base from ${JSON.stringify(config.runner)};` : `import { VitestTestRunner as Base } from 'vitest/runners';`;
  const lines = [
    base,
    "import { vi } from 'vitest';",
    "import { createRequire } from 'node:module';",
    `const extend = createRequire(${JSON.stringify(__filename)})('./vitest-runner.cjs');`,
    `export default extend(Base, vi, ${JSON.stringify(orders)});`,
  ];
  fs.writeFileSync(file, lines.join('\n'));
  return file;
}

/**
 * Files that share a worker must be given in one call, which cannot hold a file twice.
 * @param {string[]} files
 */
function batches(files) {
  /** @type {string[][]} */
  const all = [[]];
  for (const file of files) {
    if (all[all.length - 1].includes(file)) all.push([]);
    all[all.length - 1].push(file);
  }
  return all;
}

async function main() {
  Object.assign(process.env, { TEST: 'true', VITEST: 'true', NODE_ENV: process.env.NODE_ENV ?? 'test' });
  const { createVitest, parseCLI } = await import(pathToFileURL(path.join(home, 'dist', 'node.js')).href);
  if (!parseCLI) throw new Error('dtplan needs vitest 1.5 or later');
  const { filter, options } = parseCLI(['vitest', ...args]);
  const overrides = { run: true, watch: false, ui: false, bail: 0, shard: undefined, changed: false, update: false, passWithNoTests: true };
  const quiet = { reporter: undefined, reporters: [{}], outputFile: undefined, coverage: { enabled: false }, cache: false, silent: true };
  // What vitest compiles must outlast the tests' temporary folder, which is emptied after each run.
  const temporary = Object.fromEntries(['TMPDIR', 'TEMP'].filter((name) => name in process.env).map((name) => [name, process.env[name]]));
  for (const name of Object.keys(temporary)) process.env[name] = process.env.DTPLAN_CACHE;
  const vitest = await createVitest('test', { ...options, ...overrides, ...quiet, fileParallelism: false, maxWorkers: 1, minWorkers: 1 });
  const configs = [...new Set([vitest.config, ...vitest.projects.map((/** @type {any} */ project) => project.config)])];
  if (configs.some((config) => config.browser?.enabled)) throw new Error('dtplan cannot trace tests in browser mode');
  const shuffles = configs.some((config) => config.sequence.shuffle);
  const isolated = configs.every((config) => config.isolate !== false && config.poolOptions?.[config.pool]?.isolate !== false);
  for (const config of configs) {
    Object.assign(config, { runner: writeRunner(config), bail: 0 });
    config.sequence.sequencer = Sequencer;
    config.snapshotOptions.updateSnapshot = 'none';
  }
  await (vitest.standalone ?? vitest.init)?.call(vitest);
  /** @type {(filter: string[]) => Promise<any[]>} */
  const glob = (vitest.globTestSpecifications ?? vitest.globTestFiles).bind(vitest);
  const specs = await glob([]);
  const selection = filter.length > 0 ? await glob(filter) : specs;
  Object.assign(process.env, temporary);
  // The files of a global set-up are kept only if it comes before the first run.
  await vitest.initializeGlobalSetup?.(specs.filter((spec) => fileOf(spec) === process.env.DTPLAN_FILE));
  const run = (vitest.runTestSpecifications ?? vitest.runFiles).bind(vitest);

  await serve({ root: vitest.config.root, isolated, shuffles, files: selection.map(fileOf) }, async (request) => {
    const { segments, seed } = request.own;
    for (const config of configs) Object.assign(config.sequence, seed ? { seed: Number(seed), shuffle: true } : { shuffle: false });
    let offset = 0;
    for (batch of batches(segments.map((segment) => segment.file))) {
      fs.writeFileSync(orders, JSON.stringify({ request, offset }));
      offset += batch.length;
      const wanted = batch.flatMap((file) => specs.find((spec) => fileOf(spec) === file) ?? []);
      if (wanted.length > 0) await run(wanted, false);
      for (const error of vitest.state.getUnhandledErrors()) events.emit('outside', { message: `${error.name}: ${error.message}` });
      vitest.state.clearErrors();
    }
    return isolated;
  }, () => vitest.close());
}

main().catch(die);
