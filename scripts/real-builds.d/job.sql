CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, amount REAL, day TEXT, note TEXT);
WITH RECURSIVE n(i, x) AS (SELECT 1, 7 UNION ALL SELECT i + 1, x * 48271 % 2147483647 FROM n WHERE i < 200000)
INSERT INTO orders
SELECT i, x % 5003, x % 100000 / 100.0, date('2020-01-01', (x % 1500) || ' days'), printf('%x-%.3e', x, 1.0 * x / i) FROM n;
CREATE INDEX by_customer ON orders(customer, day);
CREATE INDEX by_note ON orders(note);

SELECT count(*), round(sum(amount), 2), min(day), max(note) FROM orders;
SELECT strftime('%Y-%m', day) AS month, count(DISTINCT customer), round(avg(amount), 6) FROM orders GROUP BY month;
SELECT count(*) FROM orders a JOIN orders b USING (customer) WHERE a.id < 20000 AND b.day > a.day AND b.note LIKE '%a%e+03';
SELECT id, running FROM (SELECT id, round(sum(amount) OVER (PARTITION BY customer ORDER BY day, id), 2) AS running FROM orders)
ORDER BY running DESC, id LIMIT 20;
SELECT json_group_object(customer, json_array(total, last))
FROM (SELECT customer, count(*) AS total, max(day) AS last FROM orders WHERE customer < 20 GROUP BY customer);

BEGIN;
UPDATE orders SET note = upper(replace(note, '-', '/')) WHERE id % 3 = 0;
DELETE FROM orders WHERE amount < 250;
SELECT count(*), sum(length(note)) FROM orders WHERE note GLOB '*[A-F]/*';
ROLLBACK;
VACUUM;
PRAGMA integrity_check;
