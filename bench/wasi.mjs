// Runs a WASI program: node wasi.mjs PROGRAM [FOLDER...]. It can read the folders, which are also its arguments.
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const preopens = Object.fromEntries(args.slice(1).map((folder) => [folder, folder]));
const wasi = new WASI({ version: "preview1", args, preopens, returnOnExit: true });
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), { wasi_snapshot_preview1: wasi.wasiImport });
process.exitCode = wasi.start(instance);
