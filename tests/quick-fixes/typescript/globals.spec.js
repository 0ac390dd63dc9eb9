import { charge } from './till';

fdescribe('the till', () => {
  fit('adds the fee', () => {
    expect(charge(1)).toBe(31);
  });
});
