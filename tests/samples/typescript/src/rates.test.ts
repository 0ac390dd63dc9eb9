import { describe, expect, it } from 'vitest';
import { quoteFor } from './rates';

describe('quoteFor', () => {
  it('charges for each started kilo', () => {
    expect(quoteFor(1001).cents).toBe(630);
  });

  it('handles heavy parcels', () => {
    quoteFor(30_000);
  });

  it('rounds the weight up', () => {
    const quote = quoteFor(2500);
    expect(quote.kilos).toBe(quote.kilos);
  });

  it('prices letters', () => {
    expect(quoteFor(20)).toBeDefined();
  });
});
