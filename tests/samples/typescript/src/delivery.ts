/** The way in which a parcel reaches its customer. */
export type Delivery =
  | { kind: 'home'; street: string }
  | { kind: 'locker'; number: number }
  | { kind: 'store'; branch: string };

/** What the customer gives to get the parcel. */
export function handoverProof(delivery: Delivery): string {
  switch (delivery.kind) {
    case 'home':
      return 'signature';
    case 'locker':
      return 'pickup code';
    case 'store':
      return 'order number';
  }
}
