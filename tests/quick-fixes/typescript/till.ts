export function charge(cents: number, speed: 'slow' | 'fast' = 'slow'): number {
  if (cents < 0) throw new RangeError('negative');
  return cents + (speed === 'fast' ? 90 : 30);
}

export async function book(cents: number): Promise<number> {
  return charge(cents);
}
