export interface Quote {
  label: string;
  cents: number;
}

export function discount(quantity: number): number {
  if (quantity >= 10) {
    return 15;
  }
  return 0;
}

export function total(cents: number, isMember: boolean): number {
  if (isMember) {
    return rebate(cents);
  }
  return cents + 490;
}

export function rebate(cents: number): number {
  return cents - Math.floor(cents / 10);
}

export function postage(grams: number): number {
  if (grams < 1) {
    throw new RangeError('a parcel weighs at least one gram');
  }
  if (grams > 2000) {
    return Math.floor(grams / 10) + 500;
  }
  return Math.floor(grams / 10) + 300;
}

export function ticket(counter: number): number {
  return counter + Math.floor(Math.random() * 2 ** 30);
}

export function quoteFor(grams: number): Quote {
  return { label: 'parcel', cents: grams * 2 };
}
