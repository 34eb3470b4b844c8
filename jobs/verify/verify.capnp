# Stored in the log. verify.h says what the fields mean.
@0x9c3f58b1e7a2d604;
$import "/capnp/c++.capnp".namespace("sidekey::proto");

struct Difference { problem @0 :Data; row @1 :Data; }
struct IndexVerdict {
  index @0 :Data;
  entries @1 :UInt64;
  missing @2 :UInt64;
  extra @3 :UInt64;
  wrong @4 :UInt64;
  examples @5 :List(Difference);
}
struct VerifyReport { indexes @0 :List(IndexVerdict); }
