// Follows the files that tests write in the scratch copy, to name them as state and to reset them within a run.
'use strict';

const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const os = require('node:os');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { emit, emitted } = require('./events.cjs');
const project = require('./project.cjs');

/** @typedef {{path: string, existed: boolean, backup: string, name: string}} Touch */

const { lstatSync, readFileSync, writeFileSync, readdirSync, renameSync, mkdirSync, realpathSync, existsSync } = fs;
const scratch = process.env.DTPLAN_SCRATCH ?? project.root;
const sizeLimit = 32 << 20;
const areas = [
  [project.root, ''],
  [os.tmpdir(), '<tmp>/'],
  [os.homedir(), '~/'],
].filter(([folder]) => folder.startsWith(scratch + path.sep));
// Which arguments of each function name a path that it changes.
const writers = { writeFile: [0], appendFile: [0], mkdir: [0], rm: [0], rmdir: [0], unlink: [0], truncate: [0], open: [0], rename: [0, 1], copyFile: [1], cp: [1], symlink: [1] };

/** @type {Set<string>} */
let touched = new Set();
let backups = '';
let busy = false;

/** @param {string} file */
const stat = (file) => lstatSync(file, { throwIfNoEntry: false });

/** @param {string} file @param {boolean} whole Whether what is inside a folder goes too. */
function touch(file, whole) {
  const area = areas.find(([folder]) => file.startsWith(folder + path.sep));
  const info = stat(file);
  if (!area || file.includes('node_modules') || info?.isSymbolicLink() || (info?.size ?? 0) > sizeLimit) return;
  if (!info && !stat(path.dirname(file))) touch(path.dirname(file), false);
  if (!touched.has(file)) {
    const backup = info?.isFile() ? path.join(backups, `${process.pid}-${process.hrtime.bigint()}`) : '';
    if (backup) writeFileSync(backup, readFileSync(file));
    const name = area[1] + path.relative(area[0], file).replaceAll(path.sep, '/');
    emit('touch', { path: file, existed: info !== undefined, backup, name });
  }
  touched.add(file);
  const stack = project.here();
  if (stack.length > 0 && !touched.has(`${file}\0${stack[0].file}:${stack[0].line}`)) {
    touched.add(`${file}\0${stack[0].file}:${stack[0].line}`);
    emit('wrote', { path: file, stack });
  }
  if (whole && info?.isDirectory()) {
    for (const entry of readdirSync(file)) touch(path.join(file, entry), true);
  }
}

/** @param {string} name @param {number[]} positions @param {any[]} args */
function before(name, positions, args) {
  const reads = name === 'open' && (typeof args[1] === 'number' ? (args[1] & 3) === 0 : !/^[rswax+]*[wa+]/.test(args[1]));
  if (busy || !backups || reads) return;
  busy = true;
  try {
    for (const target of positions.map((i) => args[i]).filter((arg) => typeof arg === 'string' || arg?.href)) {
      touch(path.resolve(target.href ? fileURLToPath(target.href) : target), /^(rm|rename)/.test(name));
    }
  } catch {
    // The test must not notice.
  } finally {
    busy = false;
  }
}

function install() {
  for (const [name, positions] of Object.entries(writers)) {
    /** @type {[any, string][]} */
    const forms = [[fs, name], [fs, `${name}Sync`], [fs.promises, name]];
    for (const [owner, key] of forms) {
      owner[key] = new Proxy(owner[key], {
        apply(write, self, args) {
          before(name, positions, args);
          return Reflect.apply(write, self, args);
        },
      });
    }
  }
  syncBuiltinESMExports();
}

/** @param {string} folder Where to keep the old contents. With "", writes are no longer followed. */
function follow(folder) {
  backups = folder;
  touched = new Set();
}

/** @param {Touch} was */
function differs(was) {
  const info = stat(was.path);
  if (!was.existed || !info) return was.existed !== (info !== undefined);
  return was.backup !== '' && !(info.isFile() && readFileSync(was.path).equals(readFileSync(was.backup)));
}

/** A link on the way may lead out of the copy. @param {string} file @returns {boolean} */
function isPlain(file) {
  return stat(file) ? existsSync(file) && realpathSync(file) === file : isPlain(path.dirname(file));
}

/** Reports whether dtplan wants no other test started. */
function stopped() {
  return existsSync(path.join(scratch, 'run', 'stop'));
}

/** @param {Touch} was */
function reset(was) {
  if (!isPlain(was.existed ? was.path : path.dirname(was.path))) return;
  if (!was.existed) {
    // The deleting is left to dtplan, which spares what a test has moved here from elsewhere.
    if (stat(was.path)) renameSync(was.path, path.join(scratch, 'run', `${process.hrtime.bigint()}-${path.basename(was.path)}`));
    return;
  }
  mkdirSync(was.backup ? path.dirname(was.path) : was.path, { recursive: true });
  if (was.backup) writeFileSync(was.path, readFileSync(was.backup));
}

/**
 * Returns the stack of the line that wrote a file or folder, unless several did.
 * @param {string} file
 */
function onlyWriter(file) {
  const stacks = emitted('wrote').filter((write) => (write.path + path.sep).startsWith(file + path.sep)).map((write) => write.stack);
  return new Set(stacks.map(([place]) => `${place.file}:${place.line}`)).size === 1 ? stacks[0] : [];
}

/**
 * Lists the files that any process of this run has left changed. A new folder stands for all that is in it.
 * @returns {import('./memory.cjs').Cell[]}
 */
function changed() {
  /** @type {Map<string, Touch>} */
  const first = new Map(emitted('touch').reverse().map((was) => [was.path, was]));
  const shown = [...first.values()].filter((was) => first.get(path.dirname(was.path))?.existed !== false && differs(was));
  return shown.map((was) => ({
    name: was.name,
    kind: 'file',
    changed: () => differs(was),
    reset: () => reset(was),
    facts: () => ({ sort: 'file', added: !was.existed }),
    stack: onlyWriter(was.path),
  }));
}

module.exports = { install, follow, changed, stopped };
