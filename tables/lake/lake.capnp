# Stored in the catalog and in listings. The folder's headers say what the fields mean.
@0xb7e41f0a9c35d862;
$import "/capnp/c++.capnp".namespace("sidekey::proto");
using Model = import "/shared/model/model.capnp";

struct LoggedField {
  name @0 :Data;
  id @1 :Int32;
  storedNames @2 :List(Data);
  needsIds @3 :Bool;
  nesting @4 :UInt8;
  type @5 :Model.Type;
  foreign @6 :Data;
  hasDefault @7 :Bool;
  defaultText @8 :Data;
  children @9 :List(LoggedField);
}
struct TablePaths { root @0 :Data; recorded @1 :Data; }
