// Runs the linters that are not from npm: for Lua, the workflows and the shell scripts.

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
