import { describe, expect, it } from 'vitest';
import { discount, quoteFor, total } from './tariff';

describe('tariff', () => {
  it('needs a large order for a discount', () => {
    expect(discount(20)).toBe(15);
    expect(discount(1)).toBe(0);
  });

  it('adds the fee', () => {
    expect(total(1000, 'guest'.startsWith('member'))).toBe(1490);
  });

  it('quotes a parcel', () => {
    const quote = quoteFor(250);
    expect(quote).toBeDefined();
  });
});
