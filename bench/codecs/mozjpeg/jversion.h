#define JVERSION "4"
#define JCOPYRIGHT "See the library's licence"
#define JCOPYRIGHT_SHORT JCOPYRIGHT
