# job_requests.h says what the fields mean.
@0x97c8e2045fb1a63d;
$import "/capnp/c++.capnp".namespace("sidekey::proto");
using Model = import "/shared/model/model.capnp";

struct CreateTable { families @0 :List(Model.Family); }
struct DropTable { onlyIfDisabled @0 :Bool; }
struct SetDisabled { disabled @0 :Bool; }
struct SetIndexStates { names @0 :List(Data); state @1 :Model.IndexState; }
struct Alteration {
  union {
    createTable @0 :CreateTable;
    dropTable @1 :DropTable;
    setDisabled @2 :SetDisabled;
    setIndexStates @3 :SetIndexStates;
  }
}

struct UpdateRequest { names @0 :List(Data); rebuild @1 :Bool; }
struct ProfileRequest { columns @0 :List(Data); }
