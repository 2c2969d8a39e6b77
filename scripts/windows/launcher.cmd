@echo off
rem Starts the Python file of the same name. Python's installer brings py; the Store's has only python.
setlocal
set PYTHONUTF8=1
set IBMMQ_PYTHON=python
if exist "%SystemRoot%\py.exe" set IBMMQ_PYTHON=py -3
if exist "%LocalAppData%\Programs\Python\Launcher\py.exe" set IBMMQ_PYTHON=py -3
%IBMMQ_PYTHON% "%~dpn0" %*
exit /b %ERRORLEVEL%
