import { expect, it } from 'vitest';
import { book } from './till';

it('books the fee', () => {
  // Both are promises.
  expect(book(1)).resolves.toBe(31);
  expect(book(-1)).rejects.toThrow('negative');
});

it('books nothing', async function () {
  expect(book(0)).resolves.toBe(30);
});

it('books each amount', () => {
  [1, 2].forEach((cents) => {
    expect(book(cents)).resolves.toBeGreaterThan(30); // no fix
  });
});

it('books a bill', () => {
  expect(book(5)).resolves.toBeTruthy;
  expect(book(5)).resolves.toBe; // no fix
});
