CREATE TABLE items AS
SELECT orderkey, partkey, suppkey, returnflag, linestatus, shipdate, CAST(quantity AS BIGINT) AS quantity,
       CAST(extendedprice AS DECIMAL(12, 2)) AS price, CAST(discount AS DECIMAL(3, 2)) AS discount
FROM tpch."sf0.1".lineitem;

CREATE TABLE orders AS SELECT orderkey, custkey, orderdate, orderpriority, comment FROM tpch."sf0.1".orders;

CREATE TABLE customers AS
SELECT custkey, c.name, mktsegment, n.name AS nation FROM tpch."sf0.1".customer c JOIN tpch.tiny.nation n USING (nationkey);

SELECT returnflag, linestatus, sum(quantity), sum(price * (1 - discount)), avg(price), count(*)
FROM items WHERE shipdate < DATE '1998-09-01' GROUP BY 1, 2 ORDER BY 1, 2;

SELECT nation, year(orderdate), sum(price * (1 - discount))
FROM items JOIN orders USING (orderkey) JOIN customers USING (custkey) GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 10;

SELECT mktsegment, name, spent FROM (
    SELECT mktsegment, name, sum(price) AS spent, rank() OVER (PARTITION BY mktsegment ORDER BY sum(price) DESC) AS place
    FROM items JOIN orders USING (orderkey) JOIN customers USING (custkey) GROUP BY 1, 2)
WHERE place <= 2 ORDER BY 1, 3, 2;

SELECT orderpriority, count(*) FROM orders
WHERE comment LIKE '%special%' AND orderkey IN (SELECT orderkey FROM items GROUP BY 1 HAVING sum(quantity) > 200)
GROUP BY 1 ORDER BY 1;

SELECT suppkey, count(DISTINCT partkey), max(shipdate) FROM items GROUP BY 1 ORDER BY 2, 3, 1 LIMIT 10;
