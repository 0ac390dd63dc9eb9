// The pre-commit hook, the CI workflow and the agent's hook, as their page has users set them up.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';

import { condaProgram } from './programs.js';
import { GIT, Workspace } from './samples.js';
import { REPOSITORY, buildLacuna, mustRun, run, temporaryFolder } from './tools.js';

const PATH = [dirname(buildLacuna()), dirname(condaProgram('jq', '1.8.1')), process.env.PATH].join(delimiter);
const read = (file) => readFileSync(join(REPOSITORY, file), 'utf8');
const HOLLOW = '\nfunc TestHollow(t *testing.T) {\n\tQuoteFor(7)\n}\n';
const SOUND = '\nfunc TestOneGram(t *testing.T) {\n\tif QuoteFor(1).Kilos != 1 {\n\t\tt.Fail()\n\t}\n}\n';

/** The Go sample, whose tests have some slop already, and a way to add a test to those. */
function project(t, prepare = () => {}) {
  const workspace = new Workspace(t, 'go');
  prepare(workspace);
  workspace.commit();
  const old = workspace.read('rates_test.go');
  return { workspace, add: (text) => workspace.write('rates_test.go', old + text) };
}

test('pre-commit stops a commit that brings a hollow test, and no other', (t) => {
  const hooks = new Workspace(t, 'go');
  hooks.write('.pre-commit-hooks.yaml', read('.pre-commit-hooks.yaml'));
  hooks.commit();
  const [, example] = read('docs/hooks.md').match(/```yaml\n(.*?)```/s);
  const revision = mustRun(['git', 'rev-parse', 'HEAD'], hooks.root).trim();
  const settings = example.replace('GIT_URL', hooks.root).replace('COMMIT_OR_TAG', `"${revision}"`);
  const { workspace, add } = project(t, (it) => it.write('.pre-commit-config.yaml', settings));
  const env = { PATH, PRE_COMMIT_HOME: temporaryFolder(t) };
  mustRun([condaProgram('pre-commit', '4.7.0'), 'install'], workspace.root, env);
  const commit = () => run([...GIT, 'commit', '--all', '--message', 'Add a test'], workspace.root, env);

  add(HOLLOW);
  const refused = commit();
  assert.ok(!refused.succeeded && /no-assertion.*TestHollow/s.test(refused.output), refused.output);
  add(SOUND);
  const taken = commit();
  assert.ok(taken.succeeded && /lacuna check\.+Passed/.test(taken.output), taken.output);
});

test("the workflow's commands pass a sound branch, and fail a hollow test or a fault", (t) => {
  const { workspace, add } = project(t);
  mustRun(['git', 'update-ref', 'refs/remotes/origin/main', 'main'], workspace.root);
  const env = { PATH, BASE: 'origin/main', GITHUB_STEP_SUMMARY: join(temporaryFolder(t), 'summary.md') };
  const steps = [...read('recipes/github-workflow.yml').matchAll(/run: (lacuna .*)/g)];
  const job = () => steps.map(([, command]) => run(['bash', '-ec', command], workspace.root, env));
  const statuses = (results) => results.map((result) => result.status);

  add(SOUND);
  assert.deepEqual(statuses(job()), [0, 0, 0]);
  assert.match(readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8'), /^# Test audit.*- \[ \]/s);

  add(HOLLOW);
  workspace.write('rates.go', workspace.read('rates.go').replace('kilos*', '2*kilos*'));
  const results = job();
  assert.deepEqual(statuses(results), [0, 1, 1]);
  assert.match(results[1].stdout, /^::warning .*file=rates_test\.go/m);
  assert.match(results[2].stdout, /Failed: /);
});

test('an agent is told of the slop that it has put in a test, and of nothing else', (t) => {
  const script = read('recipes/check-edited-test.sh');
  const { workspace, add } = project(t, (it) => it.write('.claude/hooks/check-edited-test.sh', script, { mode: 0o755 }));
  const [{ matcher, hooks }] = JSON.parse(read('recipes/claude-settings.json')).hooks.PostToolUse;
  assert.match('Edit', new RegExp(`^(${matcher})$`));
  const input = join(temporaryFolder(t), 'input.json');
  const afterEdit = (path) => {
    const edit = { tool_input: { file_path: path, old_string: 'a', new_string: 'b' }, tool_response: { filePath: path } };
    const event = { session_id: 'abc123', cwd: workspace.root, hook_event_name: 'PostToolUse', tool_name: 'Edit' };
    writeFileSync(input, JSON.stringify({ ...event, ...edit }));
    const env = { PATH, CLAUDE_PROJECT_DIR: workspace.root, INPUT: input };
    return run(['sh', '-c', `${hooks[0].command} < "$INPUT"`], workspace.root, env);
  };

  add(HOLLOW);
  const told = afterEdit(workspace.path('rates_test.go'));
  assert.deepEqual([told.status, told.stdout], [2, '']);
  assert.match(told.output, /no-assertion.*TestHollow.*: 1 finding /s);

  add(SOUND);
  workspace.write('new.go', 'package shipping\n\nfunc Untested(n int) int { return n + 1 }\n');
  for (const path of [workspace.path('rates_test.go'), workspace.path('new.go'), workspace.path('go.mod'), input]) {
    assert.equal(afterEdit(path).status, 0, path);
  }
});
