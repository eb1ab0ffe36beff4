// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Each case must give one error, which holds the text beside its name. Below it stands what that
// error advises, which must build.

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
struct with_operators {
  int tag;
  float x;
  bool operator<(const with_operators& other) const;
  with_operators operator*(const with_operators& other) const;
  with_operators operator|(const with_operators& other) const;
};
struct with_copies {
  with_copies();
  with_copies(const with_copies& other);
  with_copies& operator=(const with_copies& other);
  with_copies operator+(const with_copies& other) const;
  float x, y;
};
struct ordered {
  float x, y;
  bool operator<(const ordered& other) const;
};
struct closed {
  closed();
  float x, y;
};

// The same type after a memberwise declaration.
template <class T>
struct declared : T {};
template <class T>
struct floatomic::memberwise<declared<T>> : floatomic::members<float, 2> {};

template <class T>
T* cell();

void misuse() {
#if defined(CONST_CELL)  // the cell is const
  fa::atomic_add(cell<const float>(), 1);
#elif defined(REMEDIES)
  fa::atomic_add(cell<float>(), 1);
#endif

#if defined(CONST_STORE)  // the cell is const
  fa::atomic_store(cell<const two>(), {});
#elif defined(REMEDIES)
  fa::atomic_store(cell<two>(), {});
#endif

#if defined(CONST_UPDATE)  // the cell is const
  fa::atomic_fetch_update(cell<const int>(), [](int x) { return x; });
#elif defined(REMEDIES)
  fa::atomic_fetch_update(cell<int>(), [](int x) { return x; });
#endif

#if defined(COMPLEX_ORDER)  // complex numbers have no min or max
  fa::atomic_min(cell<std::complex<float>>(), {});
#elif defined(REMEDIES)
  fa::atomic_fetch_update(cell<std::complex<float>>(),
                          [](auto z) { return std::abs(z) < 1 ? z : 1; });
#endif

#if defined(INDEXED_SUM)  // takes min and max, not add or sub
  fa::atomic_sub(cell<fa::indexed<float, int>>(), {});
#elif defined(REMEDIES)
  fa::atomic_min(cell<fa::indexed<float, int>>(), {});
#endif

#if defined(UNKNOWN_TYPE)  // no rule combines this type
  fa::maximum(opaque{}, opaque{});
#elif defined(REMEDIES)
  fa::maximum(with_operators{}, with_operators{});
  fa::atomic_max(cell<declared<closed>>(), {});
#endif

#if defined(NO_PRODUCT)  // no rule multiplies or divides
  fa::atomic_mul(cell<opaque>(), {});
#elif defined(REMEDIES)
  fa::atomic_mul(cell<with_operators>(), {});
#endif

#if defined(BITS_OF_A_FLOAT)  // bitwise operations are for integers
  fa::atomic_or(cell<float>(), 1);
#elif defined(REMEDIES)
  fa::atomic_or(cell<with_operators>(), {});
  fa::atomic_fetch_update(cell<float>(), [](float x) { return -std::abs(x); });
#endif

#if defined(INCREMENT_OF_STRUCT)  // are for numbers; on a struct write
  fa::atomic_inc(cell<two>());
#elif defined(REMEDIES)
  fa::atomic_add(cell<two>(), {1, 1});
#endif

#if defined(NOT_TRIVIALLY_COPYABLE)  // needs a lock.*Kokkos' lock
  fa::atomic_add(cell<with_copies>(), {});
#elif defined(REMEDIES)
  static_assert(!fa::is_supported<with_copies>);
  fa::atomic_fetch_add(cell<declared<with_copies>>(), {}, fa::policy<fa::per_member>{});
#endif

#if defined(TWELVE_BYTES)  // needs a lock.*use per_member
  fa::atomic_fetch_add(cell<three>(), {});
#elif defined(REMEDIES)
  static_assert(!fa::is_supported<three, fa::operation::fetch_add>);
  fa::atomic_fetch_add(cell<three>(), {}, fa::policy<fa::per_member>{});
#endif

#if defined(CANNOT_SPLIT)  // per_member needs a member-wise type
  fa::atomic_min(cell<ordered>(), {}, fa::policy<fa::per_member>{});
#elif defined(REMEDIES)
  fa::atomic_min(cell<ordered>(), {});
  fa::atomic_min(cell<declared<ordered>>(), {}, fa::policy<fa::per_member>{});
#endif

#if defined(RELEASING_LOAD)  // a load cannot release
  fa::atomic_load(cell<float>(), fa::policy<fa::release>{});
#elif defined(REMEDIES)
  fa::atomic_load(cell<float>(), fa::policy<fa::acquire>{});
  fa::atomic_load(cell<float>(), fa::policy<fa::acq_rel>{});
#endif

#if defined(ACQUIRING_STORE)  // a store cannot acquire
  fa::atomic_store(cell<float>(), 0, fa::policy<fa::acquire>{});
#elif defined(REMEDIES)
  fa::atomic_store(cell<float>(), 0, fa::policy<fa::release>{});
  fa::atomic_store(cell<float>(), 0, fa::policy<fa::acq_rel>{});
#endif

#if defined(UNKNOWN_OPTION)  // unknown policy option
  fa::atomic_add(cell<float>(), 1, fa::policy<int>{});
#elif defined(REMEDIES)
  fa::atomic_add(cell<float>(), 1, fa::policy<fa::direct, fa::backend::cas>{});
#endif

#if defined(CONFLICTING_OPTIONS)  // conflicting policy options
  fa::atomic_max(cell<float>(), 1, fa::policy<fa::ignore_nan, fa::direct, fa::propagate_nan>{});
#elif defined(REMEDIES)
  fa::atomic_max(cell<volatile float>(), 0, fa::policy<fa::release, fa::direct, fa::release>{});
#endif

#if defined(BARE_OPTION)  // the last argument must be a policy
  fa::atomic_max(cell<float>(), 1, fa::propagate_nan{});
#elif defined(REMEDIES)
  fa::atomic_max(cell<float>(), 1, fa::policy<fa::propagate_nan>{});
#endif

#if defined(NO_IDENTITY)  // identities exist for numbers
  fa::max_identity<opaque>();
#elif defined(REMEDIES)
  fa::max_identity<two>();
#endif

#if defined(INDEXED_INTEGER)  // indexed takes a float or double
  fa::atomic_min(cell<fa::indexed<int, int>>(), {});
#elif defined(REMEDIES)
  fa::atomic_min(cell<fa::indexed<double, int>>(), {});
#endif

#if defined(INTEGER_MEMBERS)  // member-wise type are floats or doubles
  fa::members<int, 2>{};
#elif defined(REMEDIES)
  static_cast<void>(fa::members<float, 2>{});
#endif
}

#if defined(TOO_MANY_MEMBERS)  // must name all of the type's members, and no more
struct one {
  float x;
};
void overrun() { fa::atomic_add(cell<declared<one>>(), {}); }
#elif defined(REMEDIES)
void name_all() { fa::atomic_add(cell<declared<two>>(), {}); }
#endif

#if defined(TOO_FEW_MEMBERS)  // must name all of the type's members
void leave_out() { fa::atomic_add(cell<declared<three>>(), {}); }
#elif defined(REMEDIES)
template <>
struct floatomic::memberwise<declared<three>> : floatomic::members<float, 3> {};
void name_the_third() { fa::atomic_add(cell<declared<three>>(), {}); }
#endif
