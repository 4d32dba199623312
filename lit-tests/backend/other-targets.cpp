// Targets with no weights of their own save as well.
// DEFINE: %{flags} =
// DEFINE: %{halves} = %clang %{flags} -Oz -c %s -o %t.o && clang %{flags} -Oz -c %s -o %t.plain.o && %no_larger %t.o %t.plain.o 50
// REDEFINE: %{flags} = --target=i686-linux-gnu
// RUN: %{halves}
// REDEFINE: %{flags} = --target=mips-linux-gnu
// RUN: %{halves}
// REDEFINE: %{flags} = --target=powerpc64le-linux-gnu
// RUN: %{halves}
// REDEFINE: %{flags} = --target=s390x-linux-gnu
// RUN: %{halves}

// On COFF, templates are weak symbols, which a trial must find all the same.
// RUN: %clang --target=x86_64-w64-windows-gnu -Oz -c %s -o %t.o -Rpass=whittle-summary 2>&1 | FileCheck %s
// CHECK: the module's code goes from {{.*}} merge saves
struct S{S(int);~S();int*p;}; struct Ex{int c;}; void use(S&,int); int log(const char*,int);
template<int N> int f(int x){ S a(x); S b(x+N); try{ use(a,N); S c(N*3); use(c,x); use(b,x*N); if(x>N) throw Ex{N}; }catch(Ex&e){ log("e",e.c+N); return -1; }catch(...){ log("all",N); throw; } use(a,1); use(b,2); return log("ok",x); }
template<int N> int g(int x) noexcept { int t=0; for(int i=0;i<x;i++){ t+=log("a",i*N); t^=log("b",t+N); t-=log("c",t>>2); t*=log("d",t|N);} return t; }
template<int N> void h(int x){ S a(x),b(N),c(x^N); use(a,N);use(b,x);use(c,7); }
#define I(n) template int f<n>(int); template int g<n>(int) noexcept; template void h<n>(int);
#define J(n) I(n##1) I(n##2) I(n##3) I(n##4) I(n##5) I(n##6) I(n##7) I(n##8)
J(1) J(2) J(3)
