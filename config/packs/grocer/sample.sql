-- Sample data for the grocer pack. All of it is invented: stores, rivals, suppliers, tests, reviews and weather.
--
-- A column named `day` is an offset from today, and the views turn it into a date, so the sample never goes stale.
-- The views also work out each figure that a draft may need, since a writer must copy figures and not reckon them.

BEGIN;

-- Stores and stock

CREATE TABLE stores (
    store TEXT PRIMARY KEY COLLATE NOCASE,
    language TEXT NOT NULL,
    currency TEXT NOT NULL,
    clearance_hours TEXT NOT NULL,
    member_percent_off INTEGER NOT NULL,
    waste_target_percent REAL NOT NULL
);
INSERT INTO stores VALUES
    ('Riverside', 'en', 'USD', '20:00-22:00', 10, 8),
    ('滨江店', 'zh', 'CNY', '20:00-22:00', 10, 8);

-- Fresh goods are sold on the day that they arrive. Packaged goods are sold until the date on their label.
CREATE TABLE products (
    id INTEGER PRIMARY KEY,
    store TEXT NOT NULL COLLATE NOCASE REFERENCES stores,
    product TEXT NOT NULL COLLATE NOCASE,
    category TEXT NOT NULL CHECK (category IN ('fruit', 'vegetable', 'meat_and_fish', 'packaged')),
    origin TEXT NOT NULL,
    unit TEXT NOT NULL,
    price REAL NOT NULL,
    cost REAL NOT NULL,
    usual_order INTEGER NOT NULL
);
INSERT INTO products VALUES
    (1, 'Riverside', 'Strawberries', 'fruit', 'Hill Farm', 'box', 5.00, 3.10, 60),
    (2, 'Riverside', 'Spinach', 'vegetable', 'Marsh Farm', 'bunch', 2.50, 1.40, 80),
    (3, 'Riverside', 'Tomatoes', 'vegetable', 'Valley Glasshouse', 'tray', 3.00, 1.70, 90),
    (4, 'Riverside', 'Mushrooms', 'vegetable', 'Valley Glasshouse', 'punnet', 3.50, 2.00, 40),
    (5, 'Riverside', 'Broccoli', 'vegetable', 'Marsh Farm', 'head', 2.00, 1.10, 50),
    (6, 'Riverside', 'Chicken thighs', 'meat_and_fish', 'Meadow Poultry', 'pack', 8.00, 5.60, 45),
    (7, 'Riverside', 'Salmon', 'meat_and_fish', 'North Bay', 'fillet', 12.00, 8.50, 30),
    (8, 'Riverside', 'Milk', 'packaged', 'Meadow Dairy', 'bottle', 3.00, 2.10, 48),
    (9, 'Riverside', 'Tofu', 'packaged', 'Mill Lane Foods', 'block', 2.00, 1.20, 36),
    (10, 'Riverside', 'Eggs', 'packaged', 'Meadow Poultry', 'carton', 4.50, 3.20, 60),
    (11, '滨江店', '草莓', 'fruit', '浙江建德', '盒', 25.00, 16.00, 70),
    (12, '滨江店', '上海青', 'vegetable', '浙江萧山', '把', 4.00, 2.20, 150),
    (13, '滨江店', '番茄', 'vegetable', '山东寿光', '盒', 8.00, 4.60, 110),
    (14, '滨江店', '冬瓜', 'vegetable', '浙江余杭', '块', 5.00, 2.50, 60),
    (15, '滨江店', '香菇', 'vegetable', '浙江庆元', '盒', 9.00, 5.40, 50),
    (16, '滨江店', '猪肋排', 'meat_and_fish', '浙江金华', '盒', 32.00, 24.00, 55),
    (17, '滨江店', '鲈鱼', 'meat_and_fish', '浙江湖州', '条', 22.00, 15.50, 40),
    (18, '滨江店', '鲜牛奶', 'packaged', '浙江杭州', '瓶', 12.00, 8.80, 60),
    (19, '滨江店', '嫩豆腐', 'packaged', '浙江杭州', '盒', 3.00, 1.80, 80),
    (20, '滨江店', '鸡蛋', 'packaged', '浙江安吉', '盒', 15.00, 11.00, 90);

CREATE TABLE shelves (
    product_id INTEGER PRIMARY KEY REFERENCES products,
    day INTEGER NOT NULL,
    arrived_at TEXT NOT NULL,
    received INTEGER NOT NULL,
    stock_left INTEGER NOT NULL,
    days_to_sell INTEGER NOT NULL
);
INSERT INTO shelves VALUES
    (1, 0, '06:10', 60, 14, 0), (2, 0, '05:40', 80, 42, 0), (3, 0, '05:50', 90, 28, 0),
    (4, 0, '05:50', 40, 6, 0), (5, 0, '05:40', 50, 26, 0), (6, 0, '06:30', 45, 23, 0),
    (7, 0, '06:45', 30, 9, 0), (8, -4, '07:00', 48, 25, 1), (9, -3, '07:00', 36, 21, 2),
    (10, -2, '06:30', 60, 38, 18),
    (11, 0, '06:00', 70, 8, 0), (12, 0, '05:20', 150, 78, 0), (13, 0, '05:30', 110, 35, 0),
    (14, 0, '05:20', 60, 31, 0), (15, 0, '05:30', 50, 24, 0), (16, 0, '06:15', 55, 12, 0),
    (17, 0, '06:40', 40, 5, 0), (18, -4, '07:00', 60, 26, 1), (19, -2, '07:00', 80, 33, 2),
    (20, -3, '06:30', 90, 52, 20);

-- The discount steps. Fresh goods: the more of the delivery is left, the deeper. Packaged goods: the nearer the date.
CREATE VIEW discounts AS
SELECT product_id,
    CASE
        WHEN category = 'packaged' THEN CASE days_to_sell WHEN 0 THEN 50 WHEN 1 THEN 30 WHEN 2 THEN 20 ELSE 0 END
        WHEN stock_left * 2 >= received THEN 40
        WHEN stock_left * 4 >= received THEN 30
        ELSE 10
    END AS percent_off
FROM shelves JOIN products ON id = product_id;

CREATE VIEW stock_today AS
SELECT store, product, origin, unit, stock_left, currency, price, clearance_hours, days_to_sell,
    CASE category WHEN 'packaged' THEN 'packaged' ELSE 'fresh' END AS kind,
    CASE day WHEN 0 THEN arrived_at ELSE date('now', 'localtime', day || ' days') END AS arrived,
    round(price * (100 - member_percent_off) / 100.0, 2) AS member_price,
    -- Chinese names the share that is paid: 30% off is 7折.
    CASE
        WHEN percent_off = 0 THEN 'none'
        WHEN language = 'zh' THEN ((100 - percent_off) / 10) || '折'
        ELSE percent_off || '% off'
    END AS discount,
    round(price * (100 - percent_off) / 100.0, 2) AS clearance_price,
    date('now', 'localtime', days_to_sell || ' days') AS sell_by
FROM shelves JOIN discounts USING (product_id) JOIN products ON id = product_id JOIN stores USING (store)
WHERE stock_left > 0 AND days_to_sell >= 0;

-- Weather

-- By how many percent each kind of weather changes the number of customers, and the order of each category.
CREATE TABLE weather_kinds (
    kind TEXT PRIMARY KEY,
    in_chinese TEXT NOT NULL,
    customers INTEGER NOT NULL,
    fruit INTEGER NOT NULL,
    vegetable INTEGER NOT NULL,
    meat_and_fish INTEGER NOT NULL
);
INSERT INTO weather_kinds VALUES
    ('sunny', '晴', 4, 5, 0, 0),
    ('cloudy', '多云', 0, 0, 0, 0),
    ('showers', '阵雨', -8, -10, -5, -5),
    ('heavy rain', '暴雨', -22, -30, -15, -20);

CREATE TABLE weather (
    store TEXT NOT NULL COLLATE NOCASE REFERENCES stores,
    day INTEGER NOT NULL,
    kind TEXT NOT NULL REFERENCES weather_kinds,
    low_c INTEGER NOT NULL,
    high_c INTEGER NOT NULL,
    official_warning TEXT,
    PRIMARY KEY (store, day)
);
INSERT INTO weather VALUES
    ('Riverside', -7, 'sunny', 12, 21, NULL), ('Riverside', -6, 'cloudy', 11, 19, NULL),
    ('Riverside', -5, 'cloudy', 11, 18, NULL), ('Riverside', -4, 'heavy rain', 9, 14, NULL),
    ('Riverside', -3, 'sunny', 10, 19, NULL), ('Riverside', -2, 'sunny', 12, 22, NULL),
    ('Riverside', -1, 'showers', 11, 17, NULL), ('Riverside', 0, 'cloudy', 11, 18, NULL),
    ('Riverside', 1, 'heavy rain', 9, 13, NULL), ('Riverside', 2, 'showers', 10, 16, NULL),
    ('滨江店', -7, 'cloudy', 17, 24, NULL), ('滨江店', -6, 'sunny', 18, 26, NULL),
    ('滨江店', -5, 'showers', 17, 22, NULL), ('滨江店', -4, 'cloudy', 16, 23, NULL),
    ('滨江店', -3, 'sunny', 17, 26, NULL), ('滨江店', -2, 'cloudy', 18, 25, NULL),
    ('滨江店', -1, 'showers', 17, 21, NULL), ('滨江店', 0, 'cloudy', 17, 23, NULL),
    ('滨江店', 1, 'heavy rain', 15, 19, '暴雨黄色预警'), ('滨江店', 2, 'showers', 15, 21, NULL);

CREATE VIEW weather_days AS
SELECT store, day, low_c, high_c,
    date('now', 'localtime', day || ' days') AS date,
    CASE day WHEN -1 THEN 'yesterday' WHEN 0 THEN 'today' WHEN 1 THEN 'tomorrow' ELSE '' END AS which_day,
    CASE language WHEN 'zh' THEN in_chinese ELSE kind END AS weather,
    coalesce(official_warning, 'none') AS official_warning,
    customers AS customers_change_percent,
    fruit AS fruit_order_change_percent,
    vegetable AS vegetable_order_change_percent,
    meat_and_fish AS meat_fish_order_change_percent
FROM weather JOIN weather_kinds USING (kind) JOIN stores USING (store);

-- Sales and waste of fresh goods, for the last two weeks

CREATE TABLE trading (
    product_id INTEGER NOT NULL REFERENCES products,
    day INTEGER NOT NULL,
    received INTEGER NOT NULL,
    sold INTEGER NOT NULL,
    charged REAL NOT NULL,
    PRIMARY KEY (product_id, day)
);
-- Demand follows the weather, with a fixed scatter so that each build gives the same figures.
WITH RECURSIVE days (day) AS (SELECT -1 UNION ALL SELECT day - 1 FROM days WHERE day > -14)
INSERT INTO trading
SELECT id, days.day, usual_order,
    min(usual_order, usual_order * (94 + (id * 5 - days.day * 7) % 8 + coalesce(customers, 0)) / 100), price
FROM products CROSS JOIN days
LEFT JOIN weather ON weather.store = products.store AND weather.day = days.day
LEFT JOIN weather_kinds USING (kind)
WHERE category <> 'packaged';
-- Yesterday each store ordered too much of its greens, and charged more than usual for its fish.
UPDATE trading SET received = received * 3 / 2 WHERE day = -1 AND product_id IN (2, 12);
UPDATE trading SET charged = charged * 1.25, sold = sold * 3 / 5 WHERE day = -1 AND product_id IN (7, 17);

-- A period is the last closed day or the last seven. Each store has a row of totals, with no units, since they differ.
CREATE VIEW period_sums AS
WITH periods (days) AS (VALUES (1), (7)),
sums AS (
    SELECT store, days, id, product, unit,
        sum(CASE WHEN day >= -days THEN received END) AS received,
        sum(CASE WHEN day >= -days THEN sold END) AS sold,
        sum(CASE WHEN day >= -days THEN sold * charged END) AS revenue,
        sum(CASE WHEN day < -days THEN sold * charged END) AS revenue_before,
        sum(CASE WHEN day >= -days THEN received * cost END) AS bought,
        sum(CASE WHEN day >= -days THEN (received - sold) * cost END) AS waste_cost,
        sum(CASE WHEN day < -days THEN (received - sold) * cost END) AS waste_cost_before
    FROM trading JOIN products ON id = product_id JOIN periods ON day >= -2 * days
    GROUP BY days, id
)
SELECT * FROM sums
UNION ALL
SELECT store, days, NULL, 'TOTAL', NULL, NULL, NULL,
    sum(revenue), sum(revenue_before), sum(bought), sum(waste_cost), sum(waste_cost_before)
FROM sums GROUP BY store, days;

-- Tomorrow's order is the mean daily sale of the last seven days, changed for tomorrow's weather.
CREATE VIEW order_plan AS
SELECT id, usual_order,
    CAST(round(sum(sold) / 7.0 * (100 + CASE category
        WHEN 'fruit' THEN fruit WHEN 'vegetable' THEN vegetable ELSE meat_and_fish END) / 100.0) AS INTEGER)
        AS suggested_order
FROM trading JOIN products ON id = product_id
JOIN weather ON weather.store = products.store AND weather.day = 1 JOIN weather_kinds USING (kind)
WHERE trading.day >= -7
GROUP BY id;

CREATE VIEW sales_report AS
SELECT store, days, product, unit, sold, currency, usual_order, suggested_order,
    date('now', 'localtime', '-1 days') AS last_day,
    round(revenue, 2) AS revenue,
    round(100.0 * (revenue - revenue_before) / revenue_before, 1) AS revenue_change_percent,
    round(100.0 * waste_cost / bought, 1) AS waste_percent,
    CASE WHEN 100.0 * waste_cost / bought > waste_target_percent THEN 'yes' ELSE 'no' END AS waste_over_target,
    suggested_order - usual_order AS order_change
FROM period_sums JOIN stores USING (store) LEFT JOIN order_plan USING (id);

CREATE VIEW waste_report AS
SELECT sums.store, days, sums.product, sums.unit, received, currency,
    usual_order * days AS usual_received,
    received - sold AS unsold,
    round(100.0 * waste_cost / bought, 1) AS waste_percent,
    waste_target_percent AS target_percent,
    round(waste_cost, 2) AS waste_cost,
    round(waste_cost_before, 2) AS waste_cost_before,
    round(revenue / sold, 2) AS price_charged,
    price AS usual_price,
    -- The row of totals has place 0.
    row_number() OVER (PARTITION BY sums.store, days ORDER BY id IS NOT NULL, waste_cost DESC, id) - 1 AS place
FROM period_sums AS sums JOIN stores USING (store) LEFT JOIN products USING (id);

-- Batches, with their tests and their cold chain

CREATE TABLE batches (
    batch TEXT PRIMARY KEY COLLATE NOCASE,
    product_id INTEGER NOT NULL REFERENCES products,
    day INTEGER NOT NULL,
    test TEXT NOT NULL,
    result TEXT NOT NULL,
    report TEXT,
    transit_max_c REAL NOT NULL,
    transit_limit_c REAL NOT NULL,
    storage TEXT NOT NULL
);
INSERT INTO batches VALUES
    ('RS101', 1, -1, 'pesticide screen', 'passed', 'LAB501', 3.5, 5, 'Chill unwashed; eat within 2 days'),
    ('RS102', 2, -1, 'pesticide screen', 'passed', 'LAB502', 4.2, 5, 'Chill in a loose bag; eat within 2 days'),
    ('RS103', 6, -1, 'Salmonella', 'not detected', 'LAB503', 2.8, 4, 'Chill; cook through on the day'),
    ('RS104', 7, -1, 'Listeria', 'pending', NULL, 6.5, 4, 'Chill; cook through on the day'),
    ('BJ201', 11, -1, '农药残留快检', '合格', 'JC801', 3.8, 5, '不洗直接冷藏，2天内吃完'),
    ('BJ202', 12, -1, '农药残留快检', '合格', 'JC802', 4.5, 5, '装袋冷藏，2天内吃完'),
    ('BJ203', 16, -1, '瘦肉精快检', '未检出', 'JC803', 3.0, 4, '冷藏，当天烧熟食用'),
    ('BJ204', 17, -1, '孔雀石绿', '待出结果', NULL, 7.2, 4, '冷藏，当天烧熟食用');

CREATE VIEW batch_records AS
SELECT store, batch, product, origin, test, result, transit_max_c, transit_limit_c, storage, received, sold,
    date('now', 'localtime', day || ' days') AS sold_on,
    coalesce(report, 'none') AS report,
    CASE WHEN transit_max_c > transit_limit_c THEN 'over the limit' ELSE 'kept' END AS cold_chain,
    received - sold AS removed_at_closing
FROM batches JOIN products ON id = product_id JOIN trading USING (product_id, day);

-- Customers' orders

CREATE TABLE orders (
    order_id TEXT PRIMARY KEY COLLATE NOCASE,
    day INTEGER NOT NULL,
    promised_by TEXT NOT NULL,
    delivered_at TEXT NOT NULL,
    refund_status TEXT NOT NULL
);
INSERT INTO orders VALUES
    ('R1001', -1, '18:00', '18:50', 'none yet'),
    ('R1002', -2, '12:00', '11:40', 'none yet'),
    ('B2001', -1, '17:30', '18:05', '尚未退款'),
    ('B2002', -2, '11:00', '10:45', '尚未退款');

CREATE TABLE order_items (
    order_id TEXT NOT NULL COLLATE NOCASE REFERENCES orders,
    product_id INTEGER NOT NULL REFERENCES products,
    quantity INTEGER NOT NULL,
    paid REAL NOT NULL
);
INSERT INTO order_items VALUES
    ('R1001', 1, 2, 10.00), ('R1001', 6, 1, 8.00), ('R1001', 8, 1, 3.00), ('R1002', 3, 2, 6.00),
    ('B2001', 11, 2, 50.00), ('B2001', 12, 1, 4.00), ('B2001', 16, 1, 32.00), ('B2002', 20, 1, 15.00);

CREATE VIEW order_lines AS
SELECT order_id, store, product, quantity, unit, currency, paid, promised_by, delivered_at, refund_status,
    date('now', 'localtime', day || ' days') AS date,
    (SELECT round(sum(paid), 2) FROM order_items AS own WHERE own.order_id = orders.order_id) AS order_total,
    max(0, (strftime('%s', delivered_at) - strftime('%s', promised_by)) / 60) AS minutes_late
FROM orders JOIN order_items USING (order_id) JOIN products ON id = product_id JOIN stores USING (store);

-- Members

CREATE TABLE members (
    member_id TEXT PRIMARY KEY,
    favourite_id INTEGER NOT NULL REFERENCES products,
    days_to_birthday INTEGER NOT NULL,
    days_since_visit INTEGER NOT NULL,
    takes_messages INTEGER NOT NULL
);
INSERT INTO members VALUES
    ('RM01', 1, 2, 3, 1), ('RM02', 7, 5, 1, 1), ('RM03', 2, 1, 6, 0), ('RM04', 6, 120, 45, 1),
    ('RM05', 3, 200, 62, 1), ('RM06', 4, 90, 80, 0),
    ('BM01', 11, 1, 2, 1), ('BM02', 17, 6, 4, 1), ('BM03', 13, 3, 9, 0), ('BM04', 16, 150, 38, 1),
    ('BM05', 12, 240, 55, 1), ('BM06', 15, 60, 70, 0);

CREATE TABLE coupons (
    store TEXT NOT NULL COLLATE NOCASE REFERENCES stores,
    occasion TEXT NOT NULL,
    coupon_value REAL NOT NULL,
    minimum_spend REAL NOT NULL,
    valid_days INTEGER NOT NULL
);
INSERT INTO coupons VALUES
    ('Riverside', 'birthday', 5, 20, 14), ('Riverside', 'win_back', 4, 25, 7),
    ('滨江店', 'birthday', 15, 59, 14), ('滨江店', 'win_back', 10, 49, 7);

-- Only those who agreed to messages. Birthdays and visits stay behind this view, where no model sees them.
CREATE VIEW members_due AS
SELECT store, occasion, member_id, product AS favourite, currency, coupon_value, minimum_spend,
    date('now', 'localtime', valid_days || ' days') AS valid_until
FROM members JOIN products ON id = favourite_id JOIN coupons USING (store) JOIN stores USING (store)
WHERE takes_messages AND CASE occasion WHEN 'birthday' THEN days_to_birthday <= 7 ELSE days_since_visit >= 30 END;

-- Group-buy leaders

CREATE TABLE leaders (
    leader_id TEXT PRIMARY KEY COLLATE NOCASE,
    neighbourhood TEXT NOT NULL,
    pickup_point TEXT NOT NULL,
    order_by TEXT NOT NULL,
    pickup_hours TEXT NOT NULL,
    product_id INTEGER NOT NULL REFERENCES products,
    group_price REAL NOT NULL,
    minimum_orders INTEGER NOT NULL
);
INSERT INTO leaders VALUES
    ('RL1', 'Mill Quay, young families', 'Quay gatehouse', '14:00', '17:00-19:00', 1, 4.20, 15),
    ('RL2', 'Elm Court, retired people', 'Elm Court common room', '11:00', '15:00-16:30', 2, 2.00, 10),
    ('RL3', 'Dock Offices, commuters', 'Dock Offices lobby', '15:00', '17:30-18:30', 7, 10.50, 8),
    ('BL1', '江畔花园，年轻家庭', '江畔花园东门驿站', '14:00', '17:00-19:00', 11, 21.00, 20),
    ('BL2', '桂语新村，退休居民', '桂语新村活动室', '11:00', '15:00-16:30', 12, 3.20, 30),
    ('BL3', '科创园，上班族', '科创园一楼前台', '15:00', '17:30-18:30', 16, 28.00, 10);

CREATE VIEW leader_offers AS
SELECT store, leader_id, neighbourhood, pickup_point, order_by, pickup_hours, product, unit, currency, group_price,
    minimum_orders, price AS shelf_price, round(price - group_price, 2) AS saving
FROM leaders JOIN products ON id = product_id JOIN stores USING (store);

-- Rivals' shelf prices, each for the same unit as ours

CREATE TABLE rival_prices (
    product_id INTEGER NOT NULL REFERENCES products,
    rival TEXT NOT NULL,
    rival_price REAL NOT NULL,
    day INTEGER NOT NULL
);
INSERT INTO rival_prices VALUES
    (1, 'Rival A', 4.50, 0), (2, 'Rival A', 2.80, 0), (3, 'Rival B', 3.00, -1), (6, 'Rival B', 5.20, -1),
    (7, 'Rival A', 13.50, -6),
    (11, '同行甲', 22.80, 0), (12, '同行甲', 4.50, 0), (13, '同行乙', 8.00, -1), (16, '同行乙', 22.90, -1),
    (17, '同行甲', 25.00, -6);

CREATE VIEW price_gaps AS
SELECT store, product, unit, currency, rival, rival_price, price AS our_price,
    date('now', 'localtime', day || ' days') AS seen_on,
    CASE WHEN price > rival_price THEN 'dearer' WHEN price < rival_price THEN 'cheaper' ELSE 'level' END AS we_are,
    round(abs(price - rival_price), 2) AS gap,
    round(100.0 * abs(price - rival_price) / rival_price, 1) AS gap_percent,
    CASE WHEN rival_price < cost THEN 'yes' ELSE 'no' END AS match_is_below_cost
FROM rival_prices JOIN products ON id = product_id JOIN stores USING (store);

-- Customers' reviews, and whether we may reuse them

CREATE TABLE reviews (
    review_id TEXT PRIMARY KEY COLLATE NOCASE,
    product_id INTEGER NOT NULL REFERENCES products,
    words TEXT NOT NULL,
    consent TEXT NOT NULL CHECK (consent IN ('given', 'withdrawn', 'not asked')),
    day INTEGER,
    credit_as TEXT,
    reward TEXT
);
INSERT INTO reviews VALUES
    ('RV1', 1, 'Sweet right through and none were squashed. The box is a bit small, but we will be back.',
        'given', -2, 'a Riverside member', 'a free box of strawberries'),
    ('RV2', 7, 'The salmon was firm and had no smell at all.', 'withdrawn', -1, NULL, NULL),
    ('BV1', 12, '下班去买的上海青还是脆的，清炒一下孩子吃了大半盘。就是晚上排队有点久。',
        'given', -3, '滨江店会员', NULL),
    ('BV2', 16, '肋排很新鲜，炖汤没有腥味。', 'not asked', NULL, NULL, NULL);

-- Without consent the words are withheld, so that no draft can quote them.
CREATE VIEW review_records AS
SELECT review_id, store, product, consent, credit_as,
    date('now', 'localtime', day || ' days') AS consent_date,
    coalesce(reward, 'none') AS reward,
    CASE consent WHEN 'given' THEN words ELSE '(withheld: no consent)' END AS words
FROM reviews JOIN products ON id = product_id;

COMMIT;
