#!/usr/bin/env node
// Starts the binary in the npm package for this platform.

const { spawn } = require('node:child_process');

const name = `lacuna-cli-${process.platform}-${process.arch}`;
let binary;
try {
  binary = require.resolve(`${name}/${process.platform === 'win32' ? 'lacuna.exe' : 'lacuna'}`);
} catch {
  console.error(`Lacuna's binary is missing. Install the package ${name} beside lacuna-cli.`);
  process.exit(2);
}

const child = spawn(binary, process.argv.slice(2), { stdio: 'inherit' });
// Lacuna deletes its scratch copies on a signal, so it gets the signal and is waited for.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
child.on('error', (error) => {
  console.error(`Lacuna cannot be started: ${error.message}`);
  process.exit(2);
});
child.on('exit', (status) => process.exit(status ?? 2));
