import { describe, expect, it } from 'vitest';
import { charge } from './till';

describe.only('the café 😀', () => {
  /* 😀 */ it.only('adds the fee', () => {
    expect(charge(1)).toBe(31);
  });

  it.only.each([2, 3])('charges more than %i', (cents) => {
    expect(charge(cents)).toBeGreaterThan(cents);
  });

  it('refuses a debt', { only: true, timeout: 50 }, () => {
    expect(() => charge(-1)).toThrow();
  });
});
