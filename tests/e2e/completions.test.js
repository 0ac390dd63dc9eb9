// `lacuna completions`, in a real shell.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { buildLacuna, mustRun } from './tools.js';

const lacuna = buildLacuna();

/** What bash offers for the last word. */
function offered(...words) {
  const script = `source <("$0" completions bash)
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _lacuna lacuna "\${COMP_WORDS[COMP_CWORD]}" "\${COMP_WORDS[COMP_CWORD - 1]}"
    echo "\${COMPREPLY[@]}"`;
  return mustRun(['bash', '-c', script, lacuna, ...words]).trim();
}

test('bash completes commands, options and their values', () => {
  assert.equal(offered('lacuna', 'gen'), 'generate');
  assert.equal(offered('lacuna', 'check', '--fail'), '--fail-on');
  assert.equal(offered('lacuna', 'generate', '--kind', 'bo'), 'boundary');
});
