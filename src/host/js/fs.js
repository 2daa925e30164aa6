// The synchronous calls. The other forms are derived from these on first use.
'use strict';
const native = require('native/files');

const errors = () => require('internal/errors');
const buffers = () => require('buffer').Buffer;
const paths = () => require('path');

// prettier-ignore
const constants = {
  __proto__: null,
  F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4, COPYFILE_EXCL: 1,
  O_RDONLY: 0, O_WRONLY: 1, O_RDWR: 2, O_CREAT: 0o100, O_EXCL: 0o200, O_NOCTTY: 0o400, O_TRUNC: 0o1000,
  O_APPEND: 0o2000, O_NONBLOCK: 0o4000, O_DIRECTORY: 0o200000, O_NOFOLLOW: 0o400000, O_SYNC: 0o4010000,
  S_IFMT: 0o170000, S_IFIFO: 0o10000, S_IFCHR: 0o20000, S_IFDIR: 0o40000, S_IFBLK: 0o60000, S_IFREG: 0o100000,
  S_IFLNK: 0o120000, S_IFSOCK: 0o140000,
  S_IRWXU: 0o700, S_IRUSR: 0o400, S_IWUSR: 0o200, S_IXUSR: 0o100, S_IRWXG: 0o70, S_IRGRP: 0o40, S_IWGRP: 0o20,
  S_IXGRP: 0o10, S_IRWXO: 7, S_IROTH: 4, S_IWOTH: 2, S_IXOTH: 1,
};

function toPath(path) {
  if (typeof path === 'string') return path.includes('\0') ? errors().wrongValue('path', path) : path;
  if (path instanceof Uint8Array) return toPath(buffers().from(path).toString());
  if (path?.href !== undefined) return toPath(require('url').fileURLToPath(path));
  return errors().wrongType('path', 'of type string or an instance of Buffer or URL', path);
}

// A descriptor, the descriptor of a file handle, or a path.
const toFile = (file) => (typeof file === 'number' ? file : (file?.fd ?? toPath(file)));
const toOptions = (options) => (typeof options === 'string' ? { encoding: options } : (options ?? {}));
const toMode = (mode) => (typeof mode === 'string' ? parseInt(mode, 8) : mode);
const toSeconds = (time) => (time instanceof Date ? time.getTime() / 1000 : Number(time));
const toPosition = (position) => (typeof position === 'bigint' ? Number(position) : position);

function toFlags(flags) {
  if (typeof flags === 'number') return flags;
  if (!/^(?:rs?|sr|[wa]x?|x[wa]|as|sa)\+?$/.test(flags)) errors().wrongValue('flags', flags);
  const { O_RDWR, O_WRONLY, O_CREAT, O_TRUNC, O_APPEND, O_EXCL, O_SYNC } = constants;
  const letters = { w: O_CREAT | O_TRUNC, a: O_CREAT | O_APPEND, x: O_EXCL, s: O_SYNC };
  return [...flags].reduce(
    (bits, letter) => bits | letters[letter],
    flags.endsWith('+') ? O_RDWR : flags.includes('r') ? 0 : O_WRONLY,
  );
}

function toBytes(view, offset = 0, length = view?.byteLength - offset) {
  if (!ArrayBuffer.isView(view))
    errors().wrongType('data', 'of type string or an instance of Buffer, TypedArray, or DataView', view);
  if (offset === 0 && length === view.length && view instanceof Uint8Array) return view;
  if (offset < 0 || length < 0 || offset + length > view.byteLength)
    errors().outOfRange('length', `<= ${view.byteLength - offset}`, length);
  return new Uint8Array(view.buffer, view.byteOffset + offset, length);
}

const kindOf = Symbol('kind');

class Entry {
  isFile() {
    return this[kindOf]() === constants.S_IFREG;
  }
  isDirectory() {
    return this[kindOf]() === constants.S_IFDIR;
  }
  isSymbolicLink() {
    return this[kindOf]() === constants.S_IFLNK;
  }
  isFIFO() {
    return this[kindOf]() === constants.S_IFIFO;
  }
  isSocket() {
    return this[kindOf]() === constants.S_IFSOCK;
  }
  isBlockDevice() {
    return this[kindOf]() === constants.S_IFBLK;
  }
  isCharacterDevice() {
    return this[kindOf]() === constants.S_IFCHR;
  }
}

class Stats extends Entry {
  constructor(values) {
    super();
    [
      this.dev,
      this.mode,
      this.nlink,
      this.uid,
      this.gid,
      this.rdev,
      this.blksize,
      this.ino,
      this.size,
      this.blocks,
      this.atimeMs,
      this.mtimeMs,
      this.ctimeMs,
      this.birthtimeMs,
    ] = values;
  }

  [kindOf]() {
    return Number(this.mode) & constants.S_IFMT;
  }
  get atime() {
    return new Date(Math.round(Number(this.atimeMs)));
  }
  get mtime() {
    return new Date(Math.round(Number(this.mtimeMs)));
  }
  get ctime() {
    return new Date(Math.round(Number(this.ctimeMs)));
  }
  get birthtime() {
    return new Date(Math.round(Number(this.birthtimeMs)));
  }
}

class Dirent extends Entry {
  #kind;

  constructor(name, kind, parentPath) {
    super();
    this.name = name;
    this.parentPath = parentPath;
    this.#kind = kind;
  }

  [kindOf]() {
    return this.#kind;
  }
}

function stat(file, followsLinks, mayBeMissing, usesBigInts) {
  const values = native.stat(file, followsLinks, mayBeMissing);
  const stats = values && new Stats(values);
  for (const [name, value] of stats && usesBigInts ? Object.entries(stats) : []) {
    stats[name] = BigInt(Math.floor(value));
    if (name.endsWith('Ms')) stats[name.replace('Ms', 'Ns')] = BigInt(Math.round(value * 1e3)) * 1000n;
  }
  return stats;
}

// Opens the file for the while, unless it is a descriptor.
function using(file, flags, mode, act) {
  if (typeof file === 'number') return act(file);
  const fd = fs.openSync(file, flags, mode);
  try {
    return act(fd);
  } finally {
    native.close(fd);
  }
}

function writeFile(file, data, { encoding, mode, flag }) {
  const chunk = typeof data === 'string' ? data : toBytes(data);
  // These need not be opened again, which would fail for a socket and would truncate a file.
  const standard = ['/dev/stdout', '/dev/stderr'].indexOf(file) + 1;
  using(standard || toFile(file), flag, mode, (fd) => native.write(fd, chunk, null, encoding));
}

function entriesOf(path) {
  const parts = native.readdir(path);
  return Array.from(
    { length: parts.length / 2 },
    (_, index) => new Dirent(parts[2 * index], parts[2 * index + 1], path),
  );
}

// Gives the first directory that had to be made.
function makeDirectories(path, mode) {
  try {
    native.mkdir(path, mode);
    return path;
  } catch (error) {
    if (error.code === 'EEXIST' && stat(path, true, true)?.isDirectory()) return undefined;
    const parent = paths().dirname(path);
    if (error.code !== 'ENOENT' || native.access(parent, constants.F_OK)) throw error;
    const first = makeDirectories(parent, mode);
    return [first, makeDirectories(path, mode)].find(Boolean);
  }
}

function remove(path, isDirectory) {
  if (!isDirectory) return native.unlink(path);
  entriesOf(path).forEach((entry) => remove(`${path}/${entry.name}`, entry.isDirectory()));
  return native.rmdir(path);
}

function copy(from, to, options) {
  if (options.filter?.(from, to) === false) return;
  const [source, existing] = [stat(from, options.dereference), stat(to, false, true)];
  if (source.isDirectory()) {
    if (!options.recursive)
      throw errors().coded(Error, 'ERR_FS_EISDIR', `Recursive option not enabled, cannot copy a directory: ${from}`);
    makeDirectories(to, source.mode | 0o700);
    entriesOf(from).forEach(({ name }) => copy(paths().join(from, name), paths().join(to, name), options));
  } else if (existing && options.force === false) {
    if (options.errorOnExist) throw errors().coded(Error, 'ERR_FS_CP_EEXIST', `Target already exists: ${to}`);
  } else if (source.isSymbolicLink()) {
    const target = native.readlink(from);
    if (existing) native.unlink(to);
    native.symlink(options.verbatimSymlinks ? target : paths().resolve(paths().dirname(from), target), to);
  } else {
    makeDirectories(paths().dirname(to), 0o777);
    native.copyFile(from, to);
    if (options.preserveTimestamps) fs.utimesSync(to, source.atime, source.mtime);
  }
}

const fs = {
  constants,
  Stats,
  Dirent,
  openSync: (path, flags, mode) => native.open(toPath(path), toFlags(flags ?? 'r'), toMode(mode ?? 0o666)),
  closeSync: native.close,
  fsyncSync: native.fsync,
  fdatasyncSync: native.fsync,
  statSync: (path, options) => stat(toPath(path), true, options?.throwIfNoEntry === false, options?.bigint),
  lstatSync: (path, options) => stat(toPath(path), false, options?.throwIfNoEntry === false, options?.bigint),
  fstatSync: (fd, options) => stat(fd, true, false, options?.bigint),
  accessSync(path, mode = constants.F_OK) {
    native.access(toPath(path), mode, true);
  },
  writeFileSync: (file, data, options) => writeFile(file, data, { flag: 'w', ...toOptions(options) }),
  appendFileSync: (file, data, options) => writeFile(file, data, { flag: 'a', ...toOptions(options) }),
  mkdtempSync: (prefix) => native.mkdtemp(`${toPath(prefix)}XXXXXX`),
  rmdirSync: (path) => native.rmdir(toPath(path)),
  unlinkSync: (path) => native.unlink(toPath(path)),
  renameSync: (from, to) => native.rename(toPath(from), toPath(to)),
  linkSync: (from, to) => native.link(toPath(from), toPath(to)),
  symlinkSync: (target, path) => native.symlink(toPath(target), toPath(path)),
  copyFileSync: (from, to, mode) => native.copyFile(toPath(from), toPath(to), mode & constants.COPYFILE_EXCL),
  readlinkSync: (path) => native.readlink(toPath(path)),
  realpathSync: (path) => native.realpath(toPath(path) || '.'),
  chmodSync: (path, mode) => native.chmod(toPath(path), toMode(mode)),
  fchmodSync: (fd, mode) => native.chmod(fd, toMode(mode)),
  ftruncateSync: native.ftruncate,
  truncateSync: (path, length) => using(toPath(path), 'r+', undefined, (fd) => native.ftruncate(fd, length)),
  futimesSync: (fd, ...times) => native.utimes(fd, true, ...times.map(toSeconds)),
  utimesSync: (path, ...times) => native.utimes(toPath(path), true, ...times.map(toSeconds)),
  lutimesSync: (path, ...times) => native.utimes(toPath(path), false, ...times.map(toSeconds)),
  fchownSync: (fd, user, group) => native.chown(fd, true, user, group),
  chownSync: (path, user, group) => native.chown(toPath(path), true, user, group),
  lchownSync: (path, user, group) => native.chown(toPath(path), false, user, group),
  globSync: (patterns, options) => require('internal/glob').glob(patterns, options),
  opendirSync: (path, options) =>
    new (require('internal/fs-async').Dir)(toPath(path), fs.readdirSync(path, { ...options, withFileTypes: true })),
  writevSync: (fd, views, position) =>
    native.write(fd, buffers().concat(views.map((view) => toBytes(view))), toPosition(position)),

  existsSync(path) {
    try {
      return native.access(toPath(path), constants.F_OK);
    } catch {
      return false;
    }
  },

  readFileSync(file, options) {
    const { encoding, flag = 'r' } = toOptions(options);
    const read = (source) => native.readFile(source, encoding, encoding ? undefined : buffers().prototype);
    return flag === 'r' ? read(toFile(file)) : using(toFile(file), flag, undefined, read);
  },

  readSync(fd, buffer, offset, length, position) {
    if (typeof offset === 'object') ({ offset, length, position } = offset ?? {});
    return native.read(fd, toBytes(buffer, offset, length), toPosition(position));
  },

  writeSync(fd, data, offset, length, position) {
    if (typeof data === 'string') return native.write(fd, data, toPosition(offset), length);
    if (typeof offset === 'object' && offset !== null) ({ offset, length, position } = offset);
    return native.write(fd, toBytes(data, offset ?? 0, length ?? undefined), toPosition(position));
  },

  readdirSync(path, options) {
    const [root, { withFileTypes, recursive }] = [toPath(path), toOptions(options)];
    const entries = entriesOf(root);
    for (const entry of recursive ? entries : []) {
      if (entry.isDirectory())
        entriesOf(paths().join(entry.parentPath, entry.name)).forEach((inner) => entries.push(inner));
    }
    const nameOf = ({ name, parentPath }) =>
      parentPath === root ? name : paths().relative(root, `${parentPath}/${name}`);
    return withFileTypes ? entries : entries.map(nameOf);
  },

  mkdirSync(path, options) {
    const { recursive, mode = 0o777 } = typeof options === 'object' ? (options ?? {}) : { mode: options };
    if (!recursive) return native.mkdir(toPath(path), toMode(mode));
    return makeDirectories(toPath(path), toMode(mode));
  },

  rmSync(path, { recursive, force } = {}) {
    const found = stat(toPath(path), false, force);
    if (found?.isDirectory() && !recursive)
      throw errors().coded(Error, 'ERR_FS_EISDIR', `Path is a directory: ${path}`);
    if (found) remove(toPath(path), found.isDirectory());
  },

  cpSync(from, to, options = {}) {
    const [source, target] = [from, to].map((path) => paths().resolve(toPath(path)));
    if (`${target}/`.startsWith(`${source}/`))
      throw errors().coded(Error, 'ERR_FS_CP_EINVAL', `Cannot copy ${from} into itself`);
    copy(toPath(from), toPath(to), options);
  },

  createReadStream: (path, options) => new fs.ReadStream(path, options),
  createWriteStream: (path, options) => new fs.WriteStream(path, options),
};

// A script that replaces one of the calls changes no other.
const originals = { ...fs };

for (const name of Object.keys(originals)) {
  if (name.endsWith('Sync'))
    fs[name.slice(0, -'Sync'.length)] = (...values) => require('internal/fs-async').call(originals, name, values);
}
for (const name of ['watch', 'watchFile', 'unwatchFile']) {
  fs[name] = () => errors().unsupported(`fs.${name}`)();
}
fs.realpath.native = fs.realpath;
fs.realpathSync.native = fs.realpathSync;
fs.exists[Symbol.for('nodejs.util.promisify.custom')] = async (path) => fs.existsSync(path);
for (const [name, count] of [
  ['read', 'bytesRead'],
  ['write', 'bytesWritten'],
]) {
  fs[name][Symbol.for('nodejs.util.promisify.custom')] = (...values) =>
    new Promise((resolve, reject) => {
      fs[name](...values, (error, done, buffer) => (error ? reject(error) : resolve({ [count]: done, buffer })));
    });
}

return require('internal/lazy')(fs, {
  promises: () => require('internal/fs-async').promises(originals),
  ReadStream: () => require('internal/fs-streams').ReadStream,
  WriteStream: () => require('internal/fs-streams').WriteStream,
});
