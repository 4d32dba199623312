int charge(int price) { return 3 * price + 1; }
