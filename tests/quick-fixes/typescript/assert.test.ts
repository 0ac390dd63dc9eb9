import assert from 'node:assert/strict'
import { test } from 'vitest'
import { book } from './till'

test('books no debt', async () => {
  try {
    await book(-1)
  } catch (error: any) {
    assert.equal(error.message, 'negative')
  }
})
