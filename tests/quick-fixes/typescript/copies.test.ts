import { describe, expect, it } from 'vitest';
import { book, charge } from './till';

describe('charge', () => {
  // The usual case.
  it('adds 100% of the slow fee', () => {
    expect(charge(1, 'slow')).toBe(31);
  });

  it('refuses a debt', () => {
    expect(() => charge(-1)).toThrow();
  });

  it("adds the café's fast fee", () => {
    expect(charge(1, 'fast')).toBe(91);
  });

  it('charges for nothing', () => {
    expect(charge(0, 'slow')).toBe(30);
  }); // Asked for by the shop.
});

describe('book', () => {
  it('books one cent', async ({ expect }) => {
    const cents = 1;
    expect(await book(cents)).toBe(31);
  });

  it('books two cents', async ({ expect }) => {
    const cents = 2;
    expect(await book(cents)).toBe(32);
  });

  it('books half a cent', async ({ expect }) => {
    const cents = 0.5;
    expect(await book(cents)).toBe(30.5);
  });
});

describe('wrong input', () => {
  it('joins a text', () => { // no fix
    // @ts-expect-error
    expect(charge('1') + '').toBe('130');
  });

  it('takes a number', () => {
    expect(charge(1) + '').toBe('31');
  });

  it('takes zero', () => {
    expect(charge(0) + '!').toBe(`30!`); // eslint-disable-line quotes
  });
});
