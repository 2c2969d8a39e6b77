      * An account, as a program on the host sends it.
       01  ACCOUNT.
           05  ACCT-NUMBER         PIC 9(10).
           05  ACCT-NAME           PIC X(20).
           05  ACCT-BALANCE        PIC S9(9)V99 COMP-3.
           05  ACCT-STATUS         PIC X.
               88  ACCT-OPEN       VALUE 'A' 'N'.
               88  ACCT-SHUT       VALUE 'C'.
           05  ACCT-VISITS         PIC S9(4) COMP.
