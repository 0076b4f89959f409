// Loaded into every Node process beneath a wrapper such as npm: notes how the framework was started, and ends it.
'use strict';

const { ChildProcess } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const script = process.argv[1] && fs.existsSync(process.argv[1]) ? fs.realpathSync(process.argv[1]) : '';
const framework = /[\\/](jest)(?:-cli)?[\\/]bin[\\/]jest\.js$|[\\/](vitest)[\\/]vitest\.mjs$/.exec(script);

if (framework) {
  const call = {
    Args: [process.execPath, ...process.execArgv.filter((option) => option !== `--require=${process.env.DTPLAN_HOOK}`), script, ...process.argv.slice(2)],
    Dir: process.cwd(),
    Env: Object.entries(process.env).map(([name, value]) => `${name}=${value}`),
  };
  fs.writeFileSync(path.join(process.env.DTPLAN_LOCATE ?? '', `${Date.now()}-${process.pid}.json`), JSON.stringify(call));
  // With a status of 0, the wrapper would go on as if the tests had passed.
  process.exit(1);
}

// A script that sets NODE_OPTIONS would drop this file, so a stand-in for node loads it too. Yarn puts its own first.
const processes = /** @type {any} */ (ChildProcess.prototype);
processes.spawn = new Proxy(processes.spawn, {
  apply(spawn, self, [options]) {
    const envPairs = options.envPairs?.map((/** @type {string} */ pair) => pair.replace(/^PATH=/, () => `PATH=${process.env.DTPLAN_NODE}${path.delimiter}`));
    return Reflect.apply(spawn, self, [{ ...options, envPairs }]);
  },
});
