// Mach-O has no comdats, whatever the vendor in the triple.
// RUN: %clang --target=x86_64-unknown-darwin -Oz -w -c %s -o %t.o
// RUN: %every_rewrite %clang --target=x86_64-unknown-darwin -Oz -w -c %s -o %t.o && %shares %t.o
void note(int *, int, int); int get(int); int get2(int); double fd(double); long long ll(long long);
extern int A[], Bb[]; extern short s1, s2;
#define WORK(p) note(p, 1000, 2000); note(p, 3000, 4000); note(p, 5000, 6000); note(p, 7000, 8000); note(p, 9000, 1100); note(p, 1200, 1300); note(p, 1400, 1500)
int one(int *p) { WORK(p); return 1; }
long long two(int *p) { WORK(p); return 2; }
void three(int *p) { WORK(p); }
#define M(g,T,K) { int s=0; for (int i=0;i<n;i++){ s+=g(i*K)+T[i]; if (s>1000) return s; note(T,s,K); note(T,s+1,K);note(T,s+2,K);note(T,s+3,K);} return fd(s*0.5)+ll(s); }
int m1(int n, char c) M(get,A,3)
int m2(int n, char c) M(get2,Bb,5)
int m3(int n, char c) M(get2,A,7)
#define R int a=get(n), b=get(a+1); double d=fd(a); char c=get(b); if (get(c)) goto out; short h=get(9); note(p,a,b); note(p,c,h); if (get(h)==4) return; note(p,a,c); 
void r1(int *p,int n){ s1=1; R s1=a+b+c+h+d; out: s2=3; }
float r2x; void r2(int *p,int n, double z){ r2x=fd(z)*z; r2x=fd(r2x)/z; R r2x=a*b*c*h*d; out: r2x+=fd(z); }
