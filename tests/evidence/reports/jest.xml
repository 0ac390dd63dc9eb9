<?xml version="1.0" ?>
<!DOCTYPE coverage SYSTEM "http://cobertura.sourceforge.net/xml/coverage-04.dtd">
<coverage lines-valid="20" lines-covered="12" line-rate="0.6" branches-valid="4" branches-covered="1" branch-rate="0.25" timestamp="1798611649989" complexity="0" version="0.1">
  <sources>
    <source>/ci/tariff</source>
  </sources>
  <packages>
    <package name="main" line-rate="0.6" branch-rate="0.25">
      <classes>
        <class name="tariff.ts" filename="src/tariff.ts" line-rate="0.6" branch-rate="0.25">
          <methods>
            <method name="discount" hits="2" signature="()V">
              <lines>
                <line number="6" hits="2"/>
              </lines>
            </method>
            <method name="total" hits="1" signature="()V">
              <lines>
                <line number="13" hits="1"/>
              </lines>
            </method>
            <method name="rebate" hits="0" signature="()V">
              <lines>
                <line number="20" hits="0"/>
              </lines>
            </method>
            <method name="postage" hits="0" signature="()V">
              <lines>
                <line number="24" hits="0"/>
              </lines>
            </method>
            <method name="ticket" hits="0" signature="()V">
              <lines>
                <line number="34" hits="0"/>
              </lines>
            </method>
            <method name="quoteFor" hits="1" signature="()V">
              <lines>
                <line number="38" hits="1"/>
              </lines>
            </method>
          </methods>
          <lines>
            <line number="6" hits="1" branch="false"/>
            <line number="7" hits="2" branch="true" condition-coverage="100% (1/1)"/>
            <line number="8" hits="1" branch="false"/>
            <line number="10" hits="1" branch="false"/>
            <line number="13" hits="1" branch="false"/>
            <line number="14" hits="1" branch="true" condition-coverage="0% (0/1)"/>
            <line number="15" hits="0" branch="false"/>
            <line number="17" hits="1" branch="false"/>
            <line number="20" hits="1" branch="false"/>
            <line number="21" hits="0" branch="false"/>
            <line number="24" hits="1" branch="false"/>
            <line number="25" hits="0" branch="true" condition-coverage="0% (0/1)"/>
            <line number="26" hits="0" branch="false"/>
            <line number="28" hits="0" branch="true" condition-coverage="0% (0/1)"/>
            <line number="29" hits="0" branch="false"/>
            <line number="31" hits="0" branch="false"/>
            <line number="34" hits="1" branch="false"/>
            <line number="35" hits="0" branch="false"/>
            <line number="38" hits="1" branch="false"/>
            <line number="39" hits="1" branch="false"/>
          </lines>
        </class>
      </classes>
    </package>
  </packages>
</coverage>
