// Fills a database, and checks queries of many kinds against totals kept in C or against known answers.
#include "check.h"
#include "sqlite3.h"
#include <string.h>

enum { ORDERS = 45000, CUSTOMERS = 200 };
static sqlite3 *db;

static void fail(const char *sql, const char *problem) {
  fprintf(stderr, "%s\n  gave: %s\n", sql, problem);
  exit(1);
}

static void execute(const char *sql) {
  if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK)
    fail(sql, sqlite3_errmsg(db));
}

static sqlite3_stmt *prepare(const char *sql) {
  sqlite3_stmt *statement;
  if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
    fail(sql, sqlite3_errmsg(db));
  return statement;
}

static void expect(const char *sql, const char *expected) {
  sqlite3_stmt *statement = prepare(sql);
  if (sqlite3_step(statement) != SQLITE_ROW)
    fail(sql, sqlite3_errmsg(db));
  const char *actual = (const char *)sqlite3_column_text(statement, 0);
  if (!actual || strcmp(actual, expected) != 0)
    fail(sql, actual ? actual : "NULL");
  CHECK(sqlite3_finalize(statement) == SQLITE_OK);
}

static void expect_number(const char *sql, long long expected) {
  char text[32];
  expect(sql, sqlite3_snprintf(sizeof text, text, "%lld", expected));
}

static long long total, total_of[CUSTOMERS], large_orders;

static void fill(void) {
  execute("PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;"
          "CREATE TABLE customer(name TEXT COLLATE NOCASE UNIQUE, id INT PRIMARY KEY, spent DEFAULT 0) WITHOUT ROWID;"
          "CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INT REFERENCES customer ON DELETE CASCADE,"
          "  amount INT CHECK(amount >= 0), note TEXT, doubled AS (amount * 2));"
          "CREATE TRIGGER tally AFTER INSERT ON orders BEGIN"
          "  UPDATE customer SET spent = spent + new.amount WHERE id = new.customer; END;"
          "CREATE VIEW totals AS SELECT customer, sum(amount) AS total FROM orders GROUP BY customer;"
          "WITH RECURSIVE n(i) AS (VALUES(0) UNION ALL SELECT i + 1 FROM n WHERE i < 199)"
          "  INSERT INTO customer(id, name) SELECT i, printf('Name%03d', i) FROM n;"
          "BEGIN");
  sqlite3_stmt *insert = prepare("INSERT INTO orders(customer, amount, note)"
                                 "  VALUES(?1, ?2, json_object('amount', ?2, 'tags', json_array(hex(?1), 'x')))");
  for (int order = 0; order < ORDERS; order++) {
    int customer = order * 7 % CUSTOMERS, amount = next_random() % 1000;
    total += amount, total_of[customer] += amount, large_orders += amount >= 900;
    sqlite3_bind_int(insert, 1, customer);
    sqlite3_bind_int(insert, 2, amount);
    CHECK(sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK);
  }
  sqlite3_finalize(insert);
  execute("COMMIT; CREATE INDEX by_customer ON orders(customer, amount DESC);"
          "CREATE INDEX large ON orders(amount) WHERE amount >= 900; ANALYZE");
}

static void check_queries(void) {
  expect_number("SELECT sum(spent) FROM customer", total);
  expect_number("SELECT sum(doubled) - sum(note ->> '$.amount') FROM orders", total);
  expect_number("SELECT count(*) FROM orders WHERE amount BETWEEN 900 AND 999 OR id < 0", large_orders);
  expect_number("SELECT count(*) FROM totals JOIN customer ON id = customer AND spent = total", CUSTOMERS);
  expect_number("SELECT sum(amount) FROM orders WHERE customer IN (SELECT id FROM customer WHERE name = 'NAME042')",
                total_of[42]);
  expect_number("SELECT max(running) FROM (SELECT sum(amount) OVER (ORDER BY note, id) AS running FROM orders)", total);
  expect_number("SELECT count(*) FROM (SELECT rank() OVER (PARTITION BY customer ORDER BY id) AS place FROM orders)"
                "  WHERE place = 1",
                CUSTOMERS);
  expect_number("SELECT count(*) FROM (SELECT id FROM orders EXCEPT SELECT id FROM orders WHERE amount < 900)",
                large_orders);
  expect_number("SELECT count(*) FROM customer c LEFT JOIN orders o ON o.customer = c.id + 150 WHERE o.id IS NULL", 150);
  expect_number("SELECT count(DISTINCT value) FROM orders, json_each(note, '$.tags')", CUSTOMERS + 1);
  expect("SELECT group_concat(id, '-' ORDER BY id DESC) FROM customer WHERE name LIKE 'n%9_' AND name GLOB '*[0-1]'",
         "191-190-91-90");
  expect("SELECT datetime('2024-02-28 23:30', '+1 day', '+45 minutes') || strftime(' %j %w', '2000-12-31')",
         "2024-03-01 00:15:00 366 0");
  expect("SELECT upper(substr(replace(trim('  a-b-c '), '-', '+'), 2)) || round(2.0 / 3, 3) || quote(x'0aff')",
         "+B+C0.667X'0AFF'");
  expect("SELECT json(jsonb_set(json_patch('{a:1,b:[2]}', '{\"a\":null}'), '$.b[#]', 3.5))", "{\"b\":[2,3.5]}");
}

static void check_changes(void) {
  CHECK(sqlite3_exec(db, "INSERT INTO orders(customer, amount) VALUES(999, 1)", NULL, NULL, NULL) == SQLITE_CONSTRAINT);
  CHECK(sqlite3_exec(db, "SELECT FROM", NULL, NULL, NULL) == SQLITE_ERROR && strstr(sqlite3_errmsg(db), "syntax error"));
  execute("SAVEPOINT trial; UPDATE orders SET amount = amount + 1, note = note || zeroblob(id % 50)");
  expect_number("SELECT sum(amount) FROM orders", total + ORDERS);
  execute("ROLLBACK TO trial; RELEASE trial; DELETE FROM customer WHERE id = 7");
  expect("INSERT INTO customer VALUES('x', 1, 0) ON CONFLICT(id) DO UPDATE SET name = name || '!' RETURNING name",
         "Name001!");
  execute("ALTER TABLE orders RENAME COLUMN amount TO price; ALTER TABLE orders ADD COLUMN extra DEFAULT 5;"
          "DROP INDEX large; REINDEX; VACUUM");
  expect_number("SELECT sum(total) FROM totals", total - total_of[7]);
  expect("PRAGMA integrity_check", "ok");
}

int main(void) {
#ifdef __wasi__
  const char *file = ":memory:";
#else
  const char *file = "orders.db";
#endif
  CHECK(sqlite3_open(file, &db) == SQLITE_OK);
  execute("PRAGMA synchronous = OFF");
  fill();
  check_queries();
  execute("PRAGMA journal_mode = WAL");
  check_changes();
  CHECK(sqlite3_close(db) == SQLITE_OK);
  puts("ok");
}
