build: make -j2 -C src redis-server MALLOC=libc USE_SYSTEMD=no DEBUG=
binary: src/redis-server
train:
  - &served
    server: $BIN --bind 127.0.0.1 --port $PORT --save '' --dir $TMP
    command: redis-benchmark -p $PORT -q -c 4 -P 64 -n 100000 -r 20000 set key:__rand_int__ value
    metric-pattern: ([0-9.]+) requests per second
    higher-is-better: true
  - <<: *served
    command: redis-benchmark -p $PORT -q -c 4 -P 64 -n 100000 -r 300 rpush list:__rand_int__ a b c
  - <<: *served
    command: redis-benchmark -p $PORT -q -c 4 -P 64 -n 100000 -r 200 hset hash:__rand_int__ field:__rand_int__ 1
test:
  - <<: *served
    command: redis-benchmark -p $PORT -q -c 4 -P 64 -n 100000 -r 20000 incr count:__rand_int__
  - <<: *served
    command: redis-benchmark -p $PORT -q -c 4 -P 64 -n 60000 -r 20000 zadd ranks __rand_int__ member:__rand_int__
