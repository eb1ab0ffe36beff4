// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Each case must give one error, which holds the text beside its name. With none, this builds.

#include <floatomic/atomic.hpp>

#include <complex>

namespace fa = floatomic;

struct two {
  float x, y;
};
struct three {
  float x, y, z;
};
struct opaque {
  int tag;
  float x;
};
struct counted {
  counted(const counted& other);
  counted operator+(const counted& other) const;
  float x;
};
struct ordered {
  float x, y;
  bool operator<(const ordered& other) const;
};

template <class T>
T* cell();

void misuse() {
  fa::atomic_max(cell<volatile float>(), 0, fa::policy<fa::release, fa::direct, fa::release>{});
#if defined(CONST_CELL)  // the cell is const
  fa::atomic_add(cell<const float>(), 1);
#elif defined(CONST_STORE)             // the cell is const
  fa::atomic_store(cell<const two>(), {});
#elif defined(CONST_UPDATE)            // the cell is const
  fa::atomic_fetch_update(cell<const int>(), [](int x) { return x; });
#elif defined(INTEGER)                 // for integers use Kokkos::atomic_
  fa::atomic_max_fetch(cell<const int>(), 1);
#elif defined(COMPLEX_ORDER)           // complex numbers have no min or max
  fa::atomic_min(cell<std::complex<float>>(), {});
#elif defined(INDEXED_SUM)             // takes min and max, not add or sub
  fa::atomic_sub(cell<fa::indexed<float, int>>(), {});
#elif defined(UNKNOWN_TYPE)            // no rule combines this type
  fa::maximum(opaque{}, opaque{});
#elif defined(NOT_TRIVIALLY_COPYABLE)  // must be trivially copyable
  fa::atomic_add(cell<counted>(), *cell<counted>());
#elif defined(CANNOT_SPLIT)            // per_member needs a member-wise type
  fa::atomic_min(cell<ordered>(), {}, fa::policy<fa::per_member>{});
#elif defined(TWELVE_BYTES)            // or use per_member
  fa::atomic_fetch_add(cell<three>(), {});
#elif defined(RELEASING_LOAD)          // a load cannot release
  fa::atomic_load(cell<float>(), fa::policy<fa::release>{});
#elif defined(ACQUIRING_STORE)         // a store cannot acquire
  fa::atomic_store(cell<float>(), 0, fa::policy<fa::acquire>{});
#elif defined(UNKNOWN_OPTION)          // unknown policy option
  fa::atomic_add(cell<float>(), 1, fa::policy<int>{});
#elif defined(CONFLICTING_OPTIONS)     // conflicting policy options
  fa::atomic_max(cell<float>(), 1, fa::policy<fa::ignore_nan, fa::direct, fa::propagate_nan>{});
#elif defined(BARE_OPTION)             // the last argument must be a policy
  fa::atomic_max(cell<float>(), 1, fa::propagate_nan{});
#elif defined(NO_IDENTITY)             // identities exist for floats
  fa::max_identity<opaque>();
#elif defined(INDEXED_INTEGER)         // indexed takes a float or double
  fa::atomic_min(cell<fa::indexed<int, int>>(), {});
#elif defined(INTEGER_MEMBERS)         // member-wise type are floats or doubles
  fa::members<int, 2>{};
#endif
}

#if defined(TOO_MANY_MEMBERS)  // must name all of the type's members, and no more
template <>
struct floatomic::memberwise<two> : floatomic::members<float, 3> {};
void overrun() { fa::atomic_add(cell<two>(), {}); }
#elif defined(TOO_FEW_MEMBERS)  // must name all of the type's members
template <>
struct floatomic::memberwise<three> : floatomic::members<float, 2> {};
void leave_out() { fa::atomic_add(cell<three>(), {}); }
#endif
