# A coding agent's daily jobs. Each `shell` was written with the files in view, so it is better than a first try.

- id: repo-entry
  tags: [coding]
  files: repository
  question: Which file starts the program in shop/?
  answer_as: the file name
  grade: {items: [launch.py], pattern: \w+\.py}
  wrong: money.py
  tool: file_map
  arguments: {path: shop}
  shell: grep -rl __main__ shop

- id: repo-most-used
  tags: [coding]
  files: repository
  question: Which function of shop/ do the most other files use?
  answer_as: its name
  grade: {items: [round_pence], pattern: '[a-z]+_\w+'}
  wrong: close_books
  tool: file_map
  arguments: {path: shop}
  shell: grep -rh '^from' shop | sort | uniq -c | sort -rn | head

- id: repo-purpose
  tags: [coding]
  files: repository
  question: What is each file of shop/billing for, and which one deals with late payers?
  answer_as: the module
  grade: {items: ['${module}'], pattern: task_\d+}
  wrong: task_99
  tool: file_map
  arguments: {path: shop/billing}
  shell: grep -m1 '' shop/billing/*.py
  evidence: [['${module}', overdue]]

- id: repo-method
  tags: [coding]
  files: repository
  question: Which function gives the result of Ledger.settle?
  answer_as: its name
  grade: {items: [close_books], pattern: '[a-z]+_\w+'}
  wrong: discard_draft
  tool: read_section
  arguments: {path: shop, locator: {heading: Ledger.settle}}
  shell: grep -rh -A60 'class Ledger' shop

- id: repo-constant
  tags: [coding]
  files: repository
  question: What is the write limit in RETRY_LIMITS?
  answer_as: the number
  grade: {number: '${limit}'}
  wrong: '3'
  tool: read_section
  arguments: {path: shop, locator: {heading: RETRY_LIMITS}}
  shell: grep -rh -A5 '^RETRY_LIMITS' shop

- id: repo-line
  tags: [coding]
  files: repository
  question: A traceback names shop/ledger.py:40. Which method is that in?
  answer_as: its bare name
  grade: {items: [settle], pattern: settle|post}
  wrong: post
  tool: read_section
  arguments: {path: 'shop/ledger.py:40'}
  shell: head -40 shop/ledger.py | grep -E '^class |def ' | tail -1

- id: repo-key
  tags: [coding]
  files: repository
  question: How many replicas does the shipping service have in deploy.yaml?
  answer_as: the number
  grade: {number: '${replicas}'}
  wrong: '2'
  tool: read_section
  arguments: {path: deploy.yaml, locator: {heading: services.shipping.replicas}}
  shell: sed -n '/^  shipping:/,/replicas/p' deploy.yaml | tail -1
  evidence: [[replicas, '${replicas}']]

- id: change-signature
  tags: [coding]
  files: repository
  question: Which method of shop/ledger.py has changed its signature since the last commit?
  answer_as: its bare name
  grade: {items: [post], pattern: settle|post}
  wrong: settle
  tool: diff_files
  arguments: {a: 'HEAD:shop/ledger.py', b: shop/ledger.py}
  shell: git diff -U0 shop/ledger.py
  evidence: [post, currency]

- id: change-config
  tags: [coding]
  files: repository
  question: Which service has changed in deploy.yaml since the last commit?
  answer_as: its name
  grade: {items: [shipping], pattern: billing|catalog|shipping|accounts}
  wrong: billing
  tool: diff_files
  arguments: {a: 'HEAD:deploy.yaml', b: deploy.yaml}
  shell: git diff -U15 deploy.yaml

- id: change-ignoring
  tags: [coding]
  files: repository
  question: Apart from the time, what has changed in status.json since the last commit?
  answer_as: the new value
  grade: {number: '${limit}'}
  wrong: '0'
  tool: diff_files
  arguments: {a: 'HEAD:status.json', b: status.json, ignore: [/at]}
  shell: git diff -U0 -I'"at"' status.json

- id: change-lock
  tags: [coding]
  files: repository
  question: Which package has been upgraded in package-lock.json since the last commit?
  answer_as: its name
  grade: {items: [express], pattern: express|lib\d+}
  wrong: lib1
  tool: diff_files
  arguments: {a: 'HEAD:package-lock.json', b: package-lock.json}
  shell: git diff -U1 package-lock.json
  evidence: [express, 4.21.0]

- id: change-document
  tags: [coding]
  files: repository
  question: What has changed in terms.docx since the last commit?
  answer_as: the new word
  grade: {items: ['${days}'], pattern: thirty|sixty|ninety}
  wrong: thirty
  tool: diff_files
  arguments: {a: 'HEAD:terms.docx', b: terms.docx}
  shell: git diff terms.docx
  evidence: [thirty, '${days}']

- id: change-run
  tags: [coding]
  files: failing_builds
  question: What does bad.log say that good.log does not?
  answer_as: the number in that message
  grade: {number: '${shard}'}
  wrong: '0'
  tool: diff_files
  arguments: {a: good.log, b: bad.log}
  shell: diff <(tr -d 0-9 < good.log | sort -u) <(tr -d 0-9 < bad.log | sort -u)
  evidence: [full scan]

- id: build-pytest
  tags: [coding]
  files: failing_builds
  question: In pytest.log, where is the fault behind the most failures?
  answer_as: file:line
  grade: {items: ['till.py:2'], pattern: '[\w.]+:\d+'}
  wrong: test_till.py:7
  tool: summarize_log
  arguments: {path: pytest.log}
  shell: 'grep -E ''^(FAILED|ERROR|E  )|: \w+Error$'' pytest.log'
  evidence: ['till.py:2', ZeroDivisionError, test_free]

- id: build-unittest
  tags: [coding]
  files: failing_builds
  question: In unittest.log, where was the root cause of the error in test_setting raised?
  answer_as: file:line
  grade: {items: ['till.py:5'], pattern: '[\w.]+:\d+'}
  wrong: till.py:7
  tool: summarize_log
  arguments: {path: unittest.log}
  shell: cat unittest.log
  evidence: [[till.py, '5'], KeyError]

- id: build-jest
  tags: [coding]
  files: failing_builds
  question: In jest.log, where does the test of rounding fail?
  answer_as: file:line
  grade: {items: ['till.test.js:5'], pattern: '[\w.]+:\d+'}
  wrong: till.js:2
  tool: summarize_log
  arguments: {path: jest.log}
  shell: grep -E '●|Expected|Received|^ +at ' jest.log
  evidence: ['till.test.js:5', 'Received: 3']

- id: build-vitest
  tags: [coding]
  files: failing_builds
  question: In vitest.log, where does loading a setting fail?
  answer_as: file:line
  grade: {items: ['till.js:2'], pattern: '[\w.]+:\d+'}
  wrong: till.test.js:5
  tool: summarize_log
  arguments: {path: vitest.log}
  shell: sed 's/\x1b\[[0-9;]*m//g' vitest.log | grep -E 'FAIL|Error|❯'
  evidence: ['till.js:2', SyntaxError]

- id: build-go
  tags: [coding]
  files: failing_builds
  question: In go.log, where does the code panic?
  answer_as: file:line
  grade: {items: ['till.go:3'], pattern: '[\w.]+:\d+'}
  wrong: till_test.go:6
  tool: summarize_log
  arguments: {path: go.log}
  shell: grep -E 'FAIL|panic:|\.go:' go.log
  evidence: ['till.go:3', divide by zero]

- id: build-cargo
  tags: [coding]
  files: failing_builds
  question: In cargo.log, where is the type error?
  answer_as: file:line
  grade: {items: ['lib.rs:2'], pattern: '[\w.]+:\d+'}
  wrong: lib.rs:3
  tool: summarize_log
  arguments: {path: cargo.log}
  shell: grep -A1 ^error cargo.log
  evidence: ['lib.rs:2', mismatched types]

- id: build-maven
  tags: [coding]
  files: failing_builds
  question: In maven.log, where in our code is the root cause of the error in the setting test?
  answer_as: file:line
  grade: {items: ['Till.java:4'], pattern: '[\w.]+:\d+'}
  wrong: Till.java:5
  tool: summarize_log
  arguments: {path: maven.log}
  shell: grep -E '<<<|^java|^Caused|at shop' maven.log
  evidence: ['Till.java:4', NumberFormatException]

- id: build-gradle
  tags: [coding]
  files: failing_builds
  question: In gradle.log, where does the test of rounding fail?
  answer_as: file:line
  grade: {items: ['TillTest.java:6'], pattern: '[\w.]+:\d+'}
  wrong: TillTest.java:8
  tool: summarize_log
  arguments: {path: gradle.log}
  shell: grep -A2 FAILED gradle.log
  evidence: ['TillTest.java:6', rounding]

- id: build-gcc
  tags: [coding]
  files: failing_builds
  question: In gcc.log, where is the call that does not link?
  answer_as: file:line
  grade: {items: ['b.c:2'], pattern: '[\w.]+:\d+'}
  wrong: a.c:4
  tool: summarize_log
  arguments: {path: gcc.log}
  shell: grep -E 'error|undefined' gcc.log

- id: build-junit
  tags: [coding]
  files: failing_builds
  question: In report.xml, where does the test of rounding fail?
  answer_as: file:line
  grade: {items: ['TillTest.java:6'], pattern: '[\w.]+:\d+'}
  wrong: TillTest.java:8
  tool: summarize_log
  arguments: {path: report.xml}
  shell: grep -E '<failure|<error|at shop' report.xml
  evidence: ['TillTest.java:6', expected]

- id: build-ci
  tags: [coding]
  files: failing_builds
  question: Which command failed the job in ci.log, and why?
  answer_as: the command
  grade: {items: [pytest], pattern: pytest|tsc|make}
  wrong: tsc
  tool: summarize_log
  arguments: {path: ci.log}
  shell: tail -12 ci.log
  evidence: [ZeroDivisionError, 'tests/test_till.py::test_free']
