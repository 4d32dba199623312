#include <stdio.h>
#include <stdlib.h>

struct Account {
  int balance, history[8];
  struct Account *next;
};

int charge(int price);

__attribute__((noinline)) void withdraw(struct Account *account, int amount) {
  if (amount > 1000)
    abort();
  account->history[amount & 7] = amount;
  account->next->balance -= amount;
}

int main(void) {
  struct Account *account = calloc(1, sizeof *account), other = {500};
  account->next = &other;
  for (int day = 0; day < 20; day++)
    withdraw(account, charge(day));
  printf("%d %d\n", other.balance, account->history[3]);
  free(account);
}
