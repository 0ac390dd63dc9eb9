// Runs the linters that are not from npm: for Lua, Python, the workflows and the shell scripts.

import { join } from 'node:path';

import { condaProgram } from './programs.js';
import { REPOSITORY, mustRun } from './tools.js';

const plugin = join(REPOSITORY, 'editors', 'nvim');
const actionlint = condaProgram('actionlint', '1.7.12');
const shellcheck = condaProgram('shellcheck', '0.11.0');

mustRun([condaProgram('stylua', '2.5.2'), '--check', '.'], plugin);
mustRun([condaProgram('selene', '0.29.0'), '.'], plugin);
mustRun([actionlint, '-shellcheck', shellcheck], REPOSITORY);
mustRun([actionlint, '-shellcheck', shellcheck, 'recipes/github-workflow.yml'], REPOSITORY);
mustRun([shellcheck, '.ci/run', 'recipes/check-edited-test.sh'], REPOSITORY);

const ruff = condaProgram('ruff', '0.16.9');
const scripts = mustRun(['git', 'ls-files', 'crates/*.py', 'packaging/*.py'], REPOSITORY).trim().split('\n');
mustRun([ruff, 'check', '--no-cache', ...scripts], REPOSITORY);
mustRun([ruff, 'format', '--no-cache', '--diff', '--line-length', '120', ...scripts], REPOSITORY);
const mypy = [condaProgram('mypy', '2.3.0'), '--strict', '--ignore-missing-imports', '--cache-dir', '.tools/mypy-cache'];
mustRun([...mypy, ...scripts], REPOSITORY);
