# Stored in the log while a job runs. profile.h says what the fields mean.
@0xc41f9a52e7d0b836;
$import "/capnp/c++.capnp".namespace("sidekey::proto");
using Model = import "/shared/model/model.capnp";

struct ProfileSpec { table @0 :Model.Table; timeMs @1 :Int64; columns @2 :List(Model.ColumnDef); }
struct ScannedRows { live @0 :UInt64; }
