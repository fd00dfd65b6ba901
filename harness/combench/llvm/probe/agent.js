// Runs inside the LLVM process. It finds LLVM's functions and puts hooks.c's wrappers around them.

const WORD = 8;
const SETTINGS = ["log", "cap_argument", "verify_offset", "cap", "keep_own_cap"];

// Frida frees native memory when JavaScript lets go of it, so these stay at the top level.
const imports = { settings: Memory.alloc(SETTINGS.length * WORD), state: Memory.alloc(64 * WORD) };
const addresses = {};
const wrapped = new Set();
let hooks;
let exclusions;

// replaceFast is a bare jump to the wrapper. Interceptor.attach saves every register on each call.
function setWrapped(role, wanted) {
  if (!addresses[role] || wrapped.has(role) === wanted) return;
  if (wanted) {
    imports[`llvm_${role}`].writePointer(Interceptor.replaceFast(addresses[role], hooks[role]));
    wrapped.add(role);
  } else {
    Interceptor.revert(addresses[role]);
    wrapped.delete(role);
  }
}

function watchPass(role, thisArgument) {
  if (addresses[role]) {
    Interceptor.attach(addresses[role], { onEnter: hooks.enter_pass }, ptr(thisArgument));
  }
}

rpc.exports = {
  // The files that LLVM was loaded from, and where in them the symbol for each role lies.
  survey(patterns) {
    const modules = Process.enumerateModules().filter((each, i) => i === 0 || /llvm/i.test(each.name));
    const wanted = Object.entries(patterns).map(([role, pattern]) => [role, new RegExp(pattern)]);
    // Sticky, or the engine would try every position of each of 200,000 names.
    const anyWanted = new RegExp(Object.values(patterns).join("|"), "y");
    const found = {};
    for (const module of modules) {
      for (const { name, address, section } of module.enumerateSymbols()) {
        if (!section || !anyWanted.test(name)) continue;
        anyWanted.lastIndex = 0;
        const [role] = wanted.find(([, pattern]) => pattern.test(name));
        const offset = Number(address.sub(module.base));
        found[role] = { file: module.path, offset, name };
      }
    }
    return [modules.map((each) => each.path), found];
  },

  install(source, roles, symbols) {
    for (const role of roles) {
      const symbol = symbols[role];
      if (symbol) addresses[role] = Process.getModuleByName(symbol.file).base.add(symbol.offset);
      imports[`llvm_${role}`] = Memory.alloc(WORD);
      imports[`llvm_${role}`].writePointer(addresses[role] ?? NULL);
    }
    const libc = Process.getModuleByName("libc.so.6");
    for (const name of ["clock_gettime", "write", "snprintf", "memcmp"]) {
      imports[name] = libc.getExportByName(name);
    }
    hooks = new CModule(source, imports);
    for (const role of ["combine", "prepare", "drain"]) setWrapped(role, true);
    // On x86-64 the place for a returned object comes before `this`.
    watchPass("run_pass", Process.arch === "x64" ? 1 : 0);
    watchPass("run_legacy_pass", 0);
  },

  startModule(settings, excluded) {
    SETTINGS.forEach((name, i) => imports.settings.add(i * WORD).writeS64(Number(settings[name])));
    setWrapped("visit", settings.counting);
    setWrapped("fold_instruction", !settings.counting);
    setWrapped("fold_constant", !settings.counting);
    Interceptor.flush();
    new NativeFunction(hooks.start_module, "void", [])();
    const exclude = new NativeFunction(hooks.exclude, "void", ["pointer", "pointer", "int64", "int64"]);
    exclusions = excluded.map(([name, from]) => {
      const room = Memory.alloc(4 * WORD + name.length);
      const text = room.add(4 * WORD);
      text.writeByteArray(name);
      exclude(room, text, name.length, from);
      return room;
    });
  },
};
