/** How far a parcel travels. */
export enum Zone {
  Domestic = 'domestic',
  Europe = 'europe',
  World = 'world',
}

export interface Quote {
  kilos: number;
  cents: number;
}

const BASE_CENTS = 390;
const CENTS_PER_KILO = 120;
const GRAMS_PER_KILO = 1000;
const GRAMS_PER_CRATE = 20_000;

/** Charges for each kilo that is started. */
export function quoteFor(grams: number): Quote {
  const kilos = Math.ceil(grams / GRAMS_PER_KILO);
  return { kilos, cents: BASE_CENTS + kilos * CENTS_PER_KILO };
}

/** The number of crates that a bulk shipment fills. */
export function cratesFor(grams: number): number {
  if (grams < 1) {
    throw new RangeError('a shipment weighs at least one gram');
  }
  return Math.ceil(grams / GRAMS_PER_CRATE);
}

/** The number of working days that a parcel is under way. */
export function transitDays(zone: Zone): number {
  switch (zone) {
    case Zone.Domestic:
      return 2;
    case Zone.Europe:
      return 5;
    case Zone.World:
      return 12;
  }
}
